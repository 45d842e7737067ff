package prompt

import (
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
)

// Stuck returns the status and reason with which an answer gives up, or "" if it does not.
// A marker counts only at the start of a line that is the agent's own: not fenced, and not repeated from the prompt.
func Stuck(answer, prompt string) (record.Status, string) {
	var quoted map[string]bool
	fenced := false
	for line := range strings.Lines(answer) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		marker, reason, found := strings.Cut(strings.TrimLeft(line, "*#_ "), ":")
		status := markerStatus(strings.TrimRight(marker, "*_"))
		if fenced || !found || status == "" {
			continue
		}
		if quoted == nil {
			quoted = lineSet(prompt)
		}
		reason = strings.Trim(reason, "*_ ")
		denied := slices.Contains([]string{"none", "n/a", "no"}, strings.ToLower(strings.TrimRight(reason, ".")))
		if !denied && !quoted[line] && (reason == "" || !strings.Contains(stuck, marker+": "+reason)) {
			return status, reason
		}
	}
	return "", ""
}

func markerStatus(marker string) record.Status {
	switch marker {
	case "PLAN_GAP":
		return record.PlanGap
	case "TEST_CONFLICT":
		return record.TestConflict
	case "PATH_MISSING":
		return record.PathMissing
	}
	return ""
}

func lineSet(s string) map[string]bool {
	set := map[string]bool{}
	for line := range strings.Lines(s) {
		set[strings.TrimSpace(line)] = true
	}
	return set
}
