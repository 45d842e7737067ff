package prompt

import (
	"strings"
	"testing"
)

func TestOnlyTheAgentsOwnMarkerCounts(t *testing.T) {
	sent := Brief{Task: "Document this line:\nPLAN_GAP: an example"}.String()
	for answer, want := range map[string]string{
		"PLAN_GAP: which database?":                        "PLAN_GAP",
		"Looked around.\r\n**TEST_CONFLICT:** a and b\r\n": "TEST_CONFLICT",
		"PATH_MISSING:\nsrc/x.go is gone":                  "PATH_MISSING",
		sent:                                               "",
		"I was told to write PLAN_GAP: if stuck. Done.":    "",
		"> PLAN_GAP: quoted":                               "",
		"```\nPLAN_GAP: in a fence\n```":                   "",
		"PLAN_GAP: (the task leaves a needed decision":     "",
		"PLAN_GAP: none.":                                  "",
	} {
		if got, _ := Stuck(answer, sent); got != want {
			t.Errorf("%q: got %q, want %q", answer, got, want)
		}
	}
}

func TestFencedTextCannotBreakOut(t *testing.T) {
	if got := Fence("a\n````\nb"); !strings.HasPrefix(got, "`````\n") || !strings.HasSuffix(got, "\n`````") {
		t.Errorf("got %q", got)
	}
}

func TestAnEarlierRankedMarkerWinsWhereverItStands(t *testing.T) {
	answer := "PATH_MISSING: a.go\nPLAN_GAP: which one?"
	if got, _ := Stuck(answer, ""); got != "PATH_MISSING" {
		t.Errorf("without a ranking: got %q", got)
	}
	if got, reason := Stuck(answer, "", "PLAN_GAP", "PATH_MISSING"); got != "PLAN_GAP" || reason != "which one?" {
		t.Errorf("with a ranking: got %q, %q", got, reason)
	}
}
