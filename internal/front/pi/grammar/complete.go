package grammar

import (
	"slices"
	"strings"
	"unicode"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/front/pi/excerpt"
	"github.com/locum/locum/internal/util/text"
)

// Completion is one suggestion. Value replaces all the arguments.
type Completion struct {
	Value       string `json:"value"`
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

// Complete suggests endings for the last word of s, as long as the task has not begun.
func Complete(s string, models engine.ModelList) []Completion {
	before := strings.TrimRightFunc(s, func(r rune) bool { return !unicode.IsSpace(r) })
	typed := strings.ToLower(s[len(before):])
	found := []Completion{}
	for _, w := range candidates(before, typed, models) {
		name := strings.ToLower(w.Name)
		if name == typed {
			// Enter would take a suggestion instead of sending the line.
			return []Completion{}
		}
		if strings.HasPrefix(name, typed) {
			found = append(found, Completion{before + w.Name, w.Name, text.Line(w.Help, 80)})
		}
	}
	return found
}

func candidates(before, typed string, models engine.ModelList) (words []Word) {
	var aliases []Word
	for _, alias := range agy.Aliases() {
		aliases = append(aliases, Word{alias, models.Aliases[alias]})
	}
	l, err := Parse(before)
	switch {
	case err != nil || l.Task != "" || l.Argument != "" || slices.Contains(strings.Fields(before), "--"):
		return nil
	case l.Subcommand == "usage" || l.Subcommand == "quota":
		return aliases
	case l.Subcommand == "bridge":
		for _, setting := range bridgeSettings() {
			words = append(words, Word{Name: setting})
		}
		return words
	case l.Subcommand != "":
		return nil
	}
	offer := func(wanted bool, more ...Word) {
		if wanted {
			words = append(words, more...)
		}
	}
	offer(l.Mode == "", Modes()...)
	offer(!l.Continue, Word{"continue", "carry on the last conversation here"})
	offer(l == Line{}, Subcommands()...)
	offer(l.Model == "", aliases...)
	naming := strings.HasPrefix(typed, "model=")
	offer(l.Model == "" && !naming, Word{"model=", "an exact model id"})
	for _, m := range models.Models {
		offer(l.Model == "" && naming, Word{"model=" + m.ID, m.Label})
	}
	offer(l.Agent == "", Word{"agent=", "one of agy's custom agents"})
	for _, kind := range excerpt.Kinds() {
		offer(l.Context == "", Word{"context=" + kind, "how much of this conversation to forward"})
	}
	offer(l.Timeout == 0, Word{"timeout=", "minutes, or 90s, 2h"})
	return words
}
