package prompt

import (
	"strings"
	"testing"

	"github.com/locum/locum/internal/record"
)

func TestOnlyTheAgentsOwnMarkerCounts(t *testing.T) {
	sent := Brief{Task: "Document this line:\nPLAN_GAP: an example"}.String()
	for answer, want := range map[string]record.Status{
		"PLAN_GAP: which database?":                        record.PlanGap,
		"Looked around.\r\n**TEST_CONFLICT:** a and b\r\n": record.TestConflict,
		"PATH_MISSING:\nsrc/x.go is gone":                  record.PathMissing,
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
