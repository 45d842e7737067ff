package verdict_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/locum/locum/internal/record"
)

// inTwoTurns returns a delegate that does one thing in its first turn, and another in a repair.
func inTwoTurns(first, repair string) string {
	return fmt.Sprintf("if test -e %[1]s; then %[3]s; else touch %[1]s && %[2]s; fi", patchMark, first, repair)
}

func wantTurns(t *testing.T, run record.Result, turns int) {
	t.Helper()
	if run.Attempts != turns {
		t.Errorf("the delegate had %d turns, want %d", run.Attempts, turns)
	}
}

func TestARepairGetsWhatThePatchBroke(t *testing.T) {
	t.Parallel()
	s := newSample(t, unittest(), breakDiv)
	delegate := inTwoTurns(s.delegate((*project).fix, breakMul), s.delegate((*project).fix))
	run := s.run(want{outcome: noRegressions, fixed: only("test_add")}, delegate, "--repair", "3")
	wantTurns(t, run, 2)

	prompt := s.Read(filepath.Join(run.Bundle, record.PromptFile))
	_, repair, _ := strings.Cut(prompt, "Your work breaks this")
	broken, older, _ := strings.Cut(repair, "older failures")
	for _, part := range []string{"test_mul", "29 is not 28", "tests/"} {
		if !strings.Contains(broken, part) {
			t.Errorf("the repair is not told of %q:\n%s", part, prompt)
		}
	}
	if strings.Contains(broken, "test_div") || !strings.Contains(older, "test_div") || !strings.Contains(older, "TEST_CONFLICT:") {
		t.Errorf("the repair must mark test_div as older, and offer a way to give up:\n%s", prompt)
	}
}

func TestAReviewIsNeverARepair(t *testing.T) {
	t.Parallel()
	s := newSample(t, unittest(), breakDiv)
	wantTurns(t, s.run(addChanged, s.delegate(expectTheWrongSum), "--repair", "2"), 1)
}

func TestAnOlderFailureIsRepairedOnlyIfItWasTheTask(t *testing.T) {
	t.Parallel()
	s := newSample(t, unittest(), breakDiv)
	fixBoth := s.delegate((*project).fix, func(p *project) { p.div = p.returning("a / b") })
	fixAddFirst := inTwoTurns(s.delegate((*project).fix), fixBoth)

	wantTurns(t, s.run(want{outcome: noRegressions}, fixAddFirst, "--repair", "1", "mend the sum"), 1)
	wantTurns(t, s.run(want{outcome: verified}, fixAddFirst, "--repair", "1", "make test_add and test_div pass"), 2)
	wantTurns(t, s.run(want{outcome: verified}, inTwoTurns("true", fixBoth), "--repair", "1", "mend the tests"), 2)
}

func TestARepairMayGiveUp(t *testing.T) {
	t.Parallel()
	s := newSample(t, unittest(), (*project).fix)
	delegate := inTwoTurns(s.delegate(breakMul), "echo 'TEST_CONFLICT: test_mul wants the old product'")
	run := s.run(want{outcome: "test_conflict", reason: record.GaveUp}, delegate, "--repair", "3")
	wantTurns(t, run, 2)
	if run.Patch == nil || run.Reason().Detail != "test_mul wants the old product" {
		t.Errorf("the patch or the delegate's reason is lost: %+v", run.Reason())
	}
}

// The first patch fails at once, so the base, which is slow, is not awaited for it. The second must not be judged on that.
func TestARepairIsComparedWithAWholeBase(t *testing.T) {
	t.Parallel()
	s := newSample(t, unittest(), func(p *project) {
		breakDiv(p)
		p.atLoad = "import time\ntime.sleep(7)\n"
	})
	syntaxError := func(p *project) { p.mul = p.returning(")") }
	delegate := inTwoTurns(s.delegate(syntaxError), s.delegate((*project).fix))
	s.run(want{outcome: noRegressions, fixed: only("test_add"), stillFailing: only("test_div")}, delegate, "--repair", "1")
}
