package record

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// NameLimit is the most characters in a name that the user chooses.
	NameLimit = 40
	// suggestedLimit is the most characters in a name that comes from a task.
	suggestedLimit = 20
	// TurnMark stands between a conversation's name and the number of a later turn, as in "fix-parser.2".
	TurnMark = "."
)

// fillers are the words of a task that would only make its name longer.
var fillers = strings.Fields("a an and are as at be by for from in is it its of on please so that the this to with")

// ValidName reports whether a run may be given that name. A valid name needs no quoting in a shell, and is a safe file name.
func ValidName(name string) bool {
	if name == "" || name == "last" || name[0] == '-' || utf8.RuneCountInString(name) > NameLimit {
		return false
	}
	return !strings.ContainsFunc(name, func(r rune) bool {
		return r != '-' && r != '_' && (!inWord(r) || unicode.ToLower(r) != r)
	})
}

func inWord(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }

// SuggestNames returns valid names for a task, the best first. There is always at least one.
// The first comes from the task's start. A second comes from its end, where tasks that begin alike tend to differ.
func SuggestNames(task string) []string {
	words := strings.FieldsFunc(strings.ToLower(task), func(r rune) bool { return !inWord(r) })
	words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(fillers, word) })

	fromStart := slices.Clone(words)
	for len(fromStart) > 1 && tooLong(fromStart) {
		fromStart = fromStart[:len(fromStart)-1]
	}
	fromEnd := slices.Clone(words)
	for len(fromEnd) > 1 && tooLong(fromEnd) {
		fromEnd = slices.Delete(fromEnd, 1, 2)
	}
	if len(fromEnd) == 1 {
		fromEnd = fromStart
	}
	return slices.Compact([]string{joinName(fromStart), joinName(fromEnd)})
}

func tooLong(words []string) bool {
	return utf8.RuneCountInString(strings.Join(words, "-")) > suggestedLimit
}

func joinName(words []string) string {
	letters := []rune(strings.Join(words, "-"))
	name := string(letters[:min(len(letters), suggestedLimit)])
	if !ValidName(name) {
		return "task"
	}
	return name
}

// Called returns what a person calls the run: its name, or its id if it has none.
func (r Result) Called() string {
	if r.Name == "" {
		return r.ID
	}
	return r.Name
}
