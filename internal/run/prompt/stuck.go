package prompt

import (
	"slices"
	"strings"
)

// Stuck returns the marker with which an answer gives up, and its reason. The marker is empty if it does not give up.
// Of the ranked markers, an earlier one wins wherever it stands. Without any, the first usual marker in the answer counts.
func Stuck(answer, prompt string, ranked ...string) (marker, reason string) {
	if len(ranked) == 0 {
		return marked(answer, prompt, "PLAN_GAP", "TEST_CONFLICT", "PATH_MISSING")
	}
	for _, wanted := range ranked {
		if marker, reason := marked(answer, prompt, wanted); marker != "" {
			return marker, reason
		}
	}
	return "", ""
}

// marked returns the first of the markers to appear in an answer, and the reason after its colon.
// A marker counts only at the start of a line that is the agent's own: not fenced, and not repeated from the prompt.
func marked(answer, prompt string, markers ...string) (string, string) {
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
