package main

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// directive is one line of a script. It applies only to that turn or attempt, when one is set.
type directive struct {
	Verb, Rest    string
	Turn, Attempt int
}

type script []directive

var scenarioVerbs = []string{"login", "refresh", "model", "broken", "agent", "spent", "key", "version", "log"}

func readScenario() script {
	self, _ := os.Executable()
	for _, path := range []string{os.Args[0], self} {
		if data, err := os.ReadFile(path + ".scenario"); err == nil {
			return parseScript(strings.Split(string(data), "\n"))
		}
	}
	return nil
}

func promptScript(prompt string) script {
	var lines []string
	for line := range strings.Lines(regexp.MustCompile(`(?s)<history>.*</history>`).ReplaceAllString(prompt, "")) {
		if _, rest, ok := strings.Cut(line, "fake: "); ok {
			lines = append(lines, rest)
		}
	}
	return parseScript(lines)
}

func parseScript(lines []string) script {
	var s script
	var section directive
	for _, line := range lines {
		for part := range strings.SplitSeq(line, " ;; ") {
			verb, rest, _ := strings.Cut(strings.TrimSpace(part), " ")
			switch {
			case verb == "" || verb[0] == '#':
			case verb == "turn":
				section = directive{Turn: number(rest)}
			case verb == "attempt":
				section = directive{Attempt: number(rest)}
			default:
				s = append(s, directive{verb, strings.TrimSpace(rest), section.Turn, section.Attempt})
			}
		}
	}
	return s
}

// due returns the actions for one prompt.
func (s script) due(turn, attempt int) script {
	return slices.DeleteFunc(slices.Clone(s), func(d directive) bool {
		return slices.Contains(scenarioVerbs, d.Verb) || (d.Turn != 0 && d.Turn != turn) || (d.Attempt != 0 && d.Attempt != attempt)
	})
}

func (s script) all(verb string) []string {
	var values []string
	for _, d := range s {
		if d.Verb == verb {
			values = append(values, d.Rest)
		}
	}
	return values
}

func (s script) value(verb, otherwise string) string { return append(s.all(verb), otherwise)[0] }

func number(s string) int {
	n, err := strconv.Atoi(strings.TrimSpace(s))
	must(err)
	return n
}

func unquote(s string) string {
	if plain, err := strconv.Unquote(s); err == nil {
		return plain
	}
	return s
}

// firstWord splits off a word, which may be quoted.
func firstWord(s string) (word, rest string) {
	if quoted, err := strconv.QuotedPrefix(s); err == nil {
		return unquote(quoted), strings.TrimSpace(s[len(quoted):])
	}
	word, rest, _ = strings.Cut(s, " ")
	return word, strings.TrimSpace(rest)
}
