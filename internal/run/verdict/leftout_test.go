package verdict_test

import (
	"testing"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/verdict"
)

func TestWhichChecksAreLeftOut(t *testing.T) {
	t.Parallel()
	passes := verdict.Trials{{Check: record.Check{Passed: true}}}
	fails := verdict.Trials{{Check: record.Check{ExitCode: 1}}}
	hangs := verdict.Trials{{Check: record.Check{TimedOut: true}}}
	someRun := verdict.Trials{{Check: record.Check{ExitCode: 1}, Report: record.TestReport{Tests: []record.Test{{Name: "a", Outcome: record.TestPassed}}}}}
	for name, c := range map[string]struct {
		checked verdict.Checked
		want    bool
	}{
		"a gate that never passes":         {verdict.Checked{Gate: true, Base: fails, Patched: fails}, true},
		"a gate that always hangs":         {verdict.Checked{Gate: true, Base: hangs, Patched: hangs}, true},
		"a gate that the patch breaks":     {verdict.Checked{Gate: true, Base: passes, Patched: fails}, false},
		"a gate that the patch mends":      {verdict.Checked{Gate: true, Base: fails, Patched: passes}, false},
		"a gate whose base was cut short":  {verdict.Checked{Gate: true, Base: hangs, Patched: fails}, false},
		"a gate without a base pass":       {verdict.Checked{Gate: true, Patched: fails}, false},
		"tests that never pass":            {verdict.Checked{Base: fails, Patched: fails}, false},
		"tests that lack an install":       {verdict.Checked{Lacks: "x", Base: fails, Patched: fails}, true},
		"tests that partly ran without it": {verdict.Checked{Lacks: "x", Base: someRun, Patched: fails}, false},
	} {
		if got := c.checked.LeftOut(); got != c.want {
			t.Errorf("%s: left out is %v, want %v", name, got, c.want)
		}
	}
}
