package prompt

import (
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
)

// Stuck returns the status and reason with which an answer gives up, or "" if it does not.
func Stuck(answer, prompt string) (record.Status, string) {
	marker, reason := Marked(answer, prompt, "PLAN_GAP", "TEST_CONFLICT", "PATH_MISSING")
	return record.Status(strings.ToLower(marker)), reason
}

// Marked returns the first of the markers to appear in an answer, and the reason after its colon.
// A marker counts only at the start of a line that is the agent's own: not fenced, and not repeated from the prompt.
func Marked(answer, prompt string, markers ...string) (string, string) {
	var quoted map[string]bool
	fenced := false
	for line := range strings.Lines(answer) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		marker, reason, found := strings.Cut(strings.TrimLeft(line, "*#_ "), ":")
		marker = strings.TrimRight(marker, "*_")
		if fenced || !found || !slices.Contains(markers, marker) {
			continue
		}
		if quoted == nil {
			quoted = lineSet(prompt)
		}
		reason = strings.Trim(reason, "*_ ")
		denied := slices.Contains([]string{"none", "n/a", "no"}, strings.ToLower(strings.TrimRight(reason, ".")))
		if !denied && !quoted[line] && (reason == "" || !strings.Contains(stuck, marker+": "+reason)) {
			return marker, reason
		}
	}
	return "", ""
}

func lineSet(s string) map[string]bool {
	set := map[string]bool{}
	for line := range strings.Lines(s) {
		set[strings.TrimSpace(line)] = true
	}
	return set
}
