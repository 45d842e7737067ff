// Package grammar reads and completes the arguments of /agy.
package grammar

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/front/pi/excerpt"
)

// The modes of a delegation.
const (
	AcceptEdits = "accept-edits"
	Plan        = "plan"
	Sandbox     = "sandbox"
)

// Word is a keyword and what it does.
type Word struct{ Name, Help string }

// Modes lists the modes, the default first.
func Modes() []Word {
	return []Word{
		{AcceptEdits, "change a copy, check it, then ask before writing"},
		{Plan, "answer or plan; nothing can be written"},
		{Sandbox, "change a copy, check it, and keep the patch"},
	}
}

// Subcommands lists the subcommands.
func Subcommands() []Word {
	return []Word{
		{"diff", "show the last patch, or that of a run"},
		{"apply", "review the last patch, or that of a run, and apply it"},
		{"sessions", "pick a conversation to carry on"},
		{"agents", "list agy's custom agents"},
		{"usage", "show the quota that is left"},
		{"quota", "the same as usage"},
		{"doctor", "check the setup, spending no inference"},
		{"setup", "choose how agy signs in, and try it"},
		{"bridge", "let agy as Pi's model use Pi's tools: on, off or status"},
	}
}

func has(words []Word, name string) bool {
	return slices.ContainsFunc(words, func(w Word) bool { return w.Name == name })
}

func bridgeSettings() []string { return []string{"on", "off", "status"} }

// Line is what was typed after /agy: a subcommand, or a delegation whose missing parts are zero.
type Line struct {
	Subcommand, Argument string

	Mode, Model, Agent, Context string
	Continue                    bool
	Timeout                     time.Duration
	Task                        string
}

// Parse reads a line. Options lead, in any order; the first other word, or a second of its kind, starts the task.
func Parse(s string) (Line, error) {
	if l, err := subcommand(strings.Fields(strings.ToLower(s))); l.Subcommand != "" || err != nil {
		return l, err
	}
	var l Line
	for {
		word, rest := cutWord(s)
		if word == "--" {
			l.Task = strings.TrimSpace(rest)
			return l, nil
		}
		taken, err := l.option(word)
		if !taken || err != nil {
			l.Task = strings.TrimSpace(s)
			return l, err
		}
		s = rest
	}
}

// subcommand leaves longer lines alone, so that "usage of this flag is wrong" is a task.
func subcommand(words []string) (Line, error) {
	if len(words) == 0 || len(words) > 2 || !has(Subcommands(), words[0]) {
		return Line{}, nil
	}
	l := Line{Subcommand: words[0]}
	if len(words) == 1 {
		return l, nil
	}
	l.Argument = words[1]
	switch l.Subcommand {
	case "usage", "quota", "diff", "apply":
		return l, nil
	case "bridge":
		if !slices.Contains(bridgeSettings(), l.Argument) {
			return l, errors.New("/agy bridge takes on, off or status")
		}
		return l, nil
	}
	return Line{}, nil
}

func cutWord(s string) (word, rest string) {
	s = strings.TrimLeftFunc(s, unicode.IsSpace)
	if end := strings.IndexFunc(s, unicode.IsSpace); end >= 0 {
		return s[:end], s[end:]
	}
	return s, ""
}

// option takes word if it is an option that l lacks.
func (l *Line) option(word string) (taken bool, err error) {
	key, value, valued := strings.Cut(word, "=")
	key = strings.ToLower(key)
	alias, isAlias := agy.ParseAlias(word)
	switch {
	case !valued && has(Modes(), key) && l.Mode == "":
		l.Mode = key
	case !valued && key == "continue" && !l.Continue:
		l.Continue = true
	case isAlias && l.Model == "":
		l.Model = alias
	case !valued || !slices.Contains([]string{"model", "agent", "context", "timeout"}, key):
		return false, nil
	case value == "":
		return false, fmt.Errorf("%s= needs a value, with no space before it", key)
	case key == "model" && l.Model == "":
		l.Model = value
	case key == "agent" && l.Agent == "":
		l.Agent = value
	case key == "context" && l.Context == "":
		if l.Context = strings.ToLower(value); !slices.Contains(excerpt.Kinds(), l.Context) {
			err = fmt.Errorf("context cannot be %q: use none, summary or recent", value)
		}
	case key == "timeout" && l.Timeout == 0:
		l.Timeout, err = timeout(value)
	default:
		err = fmt.Errorf("the %s is given twice: keep one", key)
	}
	return true, err
}

// timeout takes a bare number for minutes, and gives at least a second.
func timeout(value string) (time.Duration, error) {
	spelled := strings.ToLower(value)
	if _, err := strconv.ParseFloat(spelled, 64); err == nil {
		spelled += "m"
	}
	d, err := time.ParseDuration(spelled)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("timeout cannot be %q: use minutes, or a unit as in 500ms, 90s or 2h", value)
	}
	return max(d, time.Second), nil
}
