package verdict

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/seeded"
)

// whole is a trial without per-test results.
func whole(exitCode int) record.Trial {
	return record.Trial{Check: record.Check{Command: "test", ExitCode: exitCode, Passed: exitCode == 0}}
}

// tests is a trial of the named tests. A name that starts with "!" fails, and one that starts with "~" is skipped.
func tests(names ...string) record.Trial {
	trial := whole(0)
	trial.Report.Runners = []string{"runner"}
	for _, name := range names {
		t := record.Test{Name: strings.TrimLeft(name, "!~"), Outcome: record.TestPassed}
		switch name[0] {
		case '!':
			t.Outcome = record.TestFailed
			trial.Check = whole(1).Check
		case '~':
			t.Outcome = record.TestSkipped
		}
		trial.Report.Tests = append(trial.Report.Tests, t)
	}
	slices.SortFunc(trial.Report.Tests, record.CompareTests)
	return trial
}

func exiting(code int, trial record.Trial) record.Trial {
	trial.Check.ExitCode = code
	return trial
}

func faulty(kind record.FaultKind, trial record.Trial) record.Trial {
	trial.Report.Faults = []record.Fault{{Kind: kind}}
	trial.Check = whole(1).Check
	return trial
}

func timedOut(trial record.Trial) record.Trial {
	trial.Check = whole(143).Check
	trial.Check.TimedOut = true
	return trial
}

func ran(trials ...record.Trial) Trials { return trials }

var unbuilt = faulty(record.DidNotBuild, tests())

func judgeOne(p Policy, c Checked, renames map[string]record.Test) Verdict {
	p.WantsChange = true
	passes := Passes{Checks: []Checked{c}, Paths: []string{"code"}, EditsTests: len(c.Original) > 0, Renames: renames}
	return Judge(p, Evidence{Work: changed, Passes: passes})
}

// describe puts all that matters about a verdict on one line.
func describe(v Verdict) string {
	words := []string{string(v.Status)}
	if v.Verified {
		words = []string{"verified"}
	}
	for _, r := range v.Reasons {
		if r.Waived {
			words = append(words, "waived:"+string(r.Kind))
		} else {
			words = append(words, string(r.Kind))
		}
	}
	if v.Repairable {
		words = append(words, "repair")
	}
	if t := v.Tests; t != nil {
		for _, list := range []struct {
			name  string
			tests []string
		}{
			{"fixed", t.Fixed}, {"broken", t.Broken}, {"still", t.StillFailing}, {"changed", t.Changed},
			{"added", t.Added}, {"flaky", t.Flaky}, {"proving", t.Proving}, {"weak", t.ProvingByBuild},
		} {
			if len(list.tests) > 0 {
				words = append(words, list.name+"="+strings.Join(list.tests, ","))
			}
		}
	}
	return strings.Join(words, " ")
}

type passesCase struct {
	name    string
	policy  Policy
	checked Checked
	want    string
}

func checkPasses(t *testing.T, cases []passesCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := describe(judgeOne(c.policy, c.checked, nil)); got != c.want {
				t.Errorf("\n got %s\nwant %s", got, c.want)
			}
		})
	}
}

var (
	usual        = Policy{}
	allowFailing = Policy{Consent: record.Consent{AllowFailing: true}}
	allowEdits   = Policy{Consent: record.Consent{AllowTestChanges: true}}
	addFails     = ran(tests("!add", "mul"))
	allPass      = ran(tests("add", "mul"))
)

func TestCodeAlone(t *testing.T) {
	checkPasses(t, []passesCase{
		{"a fix", usual, Checked{Base: addFails, Patched: allPass}, "verified fixed=add"},
		{"a broken test", usual, Checked{Base: addFails, Patched: ran(tests("add", "!mul"))}, "checks_failed tests_broke repair fixed=add broken=mul"},
		{"a failed test under exit code 0", usual, Checked{Base: allPass, Patched: ran(exiting(0, tests("add", "!mul")))},
			"checks_failed tests_broke repair broken=mul"},
		{"a syntax error", usual, Checked{Base: addFails, Patched: ran(unbuilt)}, "checks_failed build_fails repair broken=mul"},
		{"an early exit", usual, Checked{Base: addFails, Patched: ran(exiting(0, faulty(record.StoppedEarly, tests())))},
			"checks_failed runner_stopped repair broken=mul"},
		{"a runner that no longer starts", usual, Checked{Base: addFails, Patched: ran(whole(0))}, "checks_failed tests_vanished no_test_ran repair broken=add,mul"},
		{"a skip from the code", usual, Checked{Base: addFails, Patched: ran(tests("~add", "mul"))}, "checks_failed tests_vanished repair broken=add"},
		{"a skip that the base shares", usual, Checked{Base: ran(tests("add", "~db")), Patched: ran(tests("add", "~db"))}, "verified"},
		{"a later step fails", usual, Checked{Base: allPass, Patched: ran(exiting(2, tests("add", "mul")))}, "checks_failed check_failed repair"},
		{"a bad report", usual, Checked{Base: allPass, Patched: ran(exiting(0, faulty(record.BadReport, tests("add", "mul"))))},
			"checks_failed runner_stopped repair"},
		{"no test", usual, Checked{Base: ran(tests()), Patched: ran(tests())}, "patch_ready no_test_ran"},
		{"only skips", usual, Checked{Base: ran(tests("~db")), Patched: ran(tests("~db"))}, "patch_ready no_test_ran"},
	})
}

func TestOlderFailures(t *testing.T) {
	beside := Checked{Base: ran(tests("!add", "!div")), Patched: ran(tests("add", "!div"))}
	untouched := Checked{Base: ran(tests("add", "!div")), Patched: ran(tests("add", "!div"))}
	blocking := beside
	blocking.StopsAtFailure = true
	withheld := untouched
	withheld.Withheld = []string{"div"}
	failFast := Checked{Base: ran(faulty(record.StoppedEarly, tests("!div"))), Patched: ran(faulty(record.StoppedEarly, tests("!div")))}

	checkPasses(t, []passesCase{
		{"beside a fix", usual, beside, "no_regressions still_failing fixed=add still=div"},
		{"named by the task", Policy{Task: "make add and div pass"}, beside, "no_regressions still_failing repair fixed=add still=div"},
		{"part of a word in the task", Policy{Task: "divide the work"}, beside, "no_regressions still_failing fixed=add still=div"},
		{"with nothing fixed", usual, untouched, "no_regressions still_failing repair still=div"},
		{"allowed", allowFailing, beside, "verified waived:still_failing fixed=add still=div"},
		{"known", Policy{KnownFailures: []string{"d*v"}}, untouched, "verified waived:still_failing still=div"},
		{"known, but new", Policy{KnownFailures: []string{"mul"}}, Checked{Base: allPass, Patched: ran(tests("add", "!mul"))},
			"checks_failed tests_broke repair broken=mul"},
		{"before a later step", allowFailing, blocking, "checks_failed old_failure_hides waived:still_failing fixed=add still=div"},
		{"under fail-fast", allowFailing, failFast, "checks_failed old_failure_hides waived:still_failing still=div"},
		{"for want of something", allowFailing, withheld, "checks_failed something_withheld still=div"},
		{"a new test in want of something", usual, Checked{Base: ran(tests("add")), Patched: ran(tests("add", "!div")), Withheld: []string{"div"}},
			"checks_failed something_withheld broken=div added=div"},
		{"a want that the patch brings", usual, Checked{Base: ran(tests("div")), Patched: ran(tests("!div")), Withheld: []string{"div"}},
			"checks_failed tests_broke repair broken=div"},
		{"that did not recur on the base", usual, Checked{Base: ran(tests("!div"), tests("div")), Patched: ran(tests("!div"), tests("!div"))},
			"checks_failed tests_broke repair broken=div"},
		{"without per-test results", allowFailing, Checked{Base: ran(whole(1)), Patched: ran(whole(1))}, "checks_failed check_failed repair"},
		{"a suite that still does not build", allowFailing, Checked{Base: ran(unbuilt), Patched: ran(unbuilt)}, "checks_failed build_fails repair"},
	})
}

func TestTestEdits(t *testing.T) {
	edited := Checked{Base: addFails, Patched: allPass, Original: addFails}
	checkPasses(t, []passesCase{
		{"a changed value", usual, edited, "needs_review tests_changed changed=add"},
		{"a changed value, allowed", allowEdits, edited, "verified waived:tests_changed changed=add"},
		{"a changed value, with the other waiver", allowFailing, edited, "needs_review tests_changed changed=add"},
		{"a deleted test", usual, Checked{Base: addFails, Patched: ran(tests("mul")), Original: addFails}, "needs_review tests_removed changed=add"},
		{"a skipped test", usual, Checked{Base: addFails, Patched: ran(tests("~add", "mul")), Original: addFails}, "needs_review tests_removed changed=add"},
		{"a deleted test that passed", usual, Checked{Base: allPass, Patched: ran(tests("mul")), Original: allPass}, "needs_review tests_removed changed=add"},
		{"a skip from the code, beside test edits", allowEdits, Checked{Base: addFails, Patched: ran(tests("~add", "mul")), Original: ran(tests("~add", "mul"))},
			"checks_failed tests_vanished repair broken=add"},
		{"old tests that do not build", usual, Checked{Base: allPass, Patched: allPass, Original: ran(unbuilt)}, "needs_review pass_needs_edits changed=test"},
		{"an edited script", usual, Checked{Base: ran(whole(1)), Patched: ran(whole(0)), Original: ran(whole(1))}, "needs_review pass_needs_edits"},
		{"a harmless edit", usual, Checked{Base: addFails, Patched: allPass, Original: allPass}, "verified fixed=add"},
		{"an old test that fails only once", usual, Checked{Base: allPass, Patched: allPass, Original: ran(tests("!add", "mul"), tests("add", "mul"))},
			"needs_review turned_flaky flaky=add"},
		{"an old script that fails only once", usual, Checked{Base: ran(whole(0)), Patched: ran(whole(0)), Original: ran(whole(1), whole(0))},
			"needs_review turned_flaky"},
		{"a new test that proves the fix", usual,
			Checked{Base: addFails, Patched: ran(tests("add", "idle", "mul", "new")), Original: allPass, NewTests: ran(tests("!add", "idle", "mul", "!new"))},
			"verified fixed=add added=idle,new proving=new"},
		{"a new test that only fails to build", usual, Checked{Base: allPass, Patched: ran(tests("add", "mul", "new")), NewTests: ran(unbuilt)},
			"verified added=new proving=new weak=new"},
		{"a new test that fails", usual, Checked{Base: allPass, Patched: ran(tests("add", "mul", "!new"))}, "checks_failed tests_broke repair broken=new added=new"},
	})
}

func TestAnUnknownBase(t *testing.T) {
	checkPasses(t, []passesCase{
		{"a test written first", usual, Checked{Base: ran(unbuilt), Patched: allPass}, "verified"},
		{"a base that hangs", usual, Checked{Base: ran(timedOut(tests("mul"))), Patched: allPass}, "verified"},
		{"a failure that the base cannot excuse", allowFailing, Checked{Base: ran(unbuilt), Patched: addFails}, "checks_failed tests_broke repair broken=add"},
		{"the test is taken back", usual, Checked{Base: ran(unbuilt), Patched: ran(tests("mul")), Original: ran(unbuilt)},
			"needs_review pass_needs_edits changed=test"},
		{"a skip in a check that the base never reached", usual, Checked{Patched: ran(tests("~add", "mul"))}, "patch_ready never_ran"},
		{"a runner that no longer starts", usual, Checked{Base: ran(unbuilt), Patched: ran(whole(0))}, "patch_ready no_test_ran"},
		{"a skip where the base was cut short", usual, Checked{Base: ran(timedOut(tests("mul"))), Patched: ran(tests("~add", "mul"))}, "patch_ready never_ran"},
	})
}

func TestFlakyTests(t *testing.T) {
	flaky := ran(tests("!add", "mul"), tests("add", "mul"))
	checkPasses(t, []passesCase{
		{"only with the patch", allowEdits, Checked{Base: allPass, Patched: flaky}, "needs_review turned_flaky flaky=add"},
		{"on the base too", usual, Checked{Base: ran(tests("add", "mul"), tests("!add", "mul")), Patched: flaky}, "verified flaky=add"},
		{"a known failure", Policy{KnownFailures: []string{"add"}}, Checked{Base: allPass, Patched: flaky}, "verified flaky=add"},
		{"a fix that works now and then", usual, Checked{Base: addFails, Patched: flaky}, "needs_review turned_flaky flaky=add"},
		{"the same, with its failure allowed", allowFailing, Checked{Base: addFails, Patched: flaky}, "verified flaky=add"},
		{"a failure whose name does not recur", usual, Checked{Base: ran(tests("mul")), Patched: ran(tests("!f[a]", "mul"), tests("f[b]", "mul"))},
			"needs_review turned_flaky added=f[b] flaky=f[a]"},
		{"a whole check", usual, Checked{Base: ran(whole(0)), Patched: ran(whole(1), whole(0))}, "needs_review turned_flaky"},
		{"a whole check on the base too", usual, Checked{Base: ran(whole(0), whole(1)), Patched: ran(whole(1), whole(0))}, "verified"},
	})
}

func TestNamesThatVary(t *testing.T) {
	checkPasses(t, []passesCase{
		{"random parameters", usual, Checked{Base: ran(tests("f[kq]", "f[x]")), Patched: ran(tests("f[x]", "f[zz]"))}, "verified"},
		{"a number in a title", usual, Checked{Base: ran(tests("takes 41 ms")), Patched: ran(tests("takes 7 ms"))}, "verified"},
		{"one more failure", usual, Checked{Base: ran(tests("!f[a]", "f[b]")), Patched: ran(tests("!f[c]", "!f[d]"))},
			"checks_failed tests_broke still_failing repair broken=f[… #2 still=f[… #1"},
		{"one fewer", usual, Checked{Base: ran(tests("f[a]", "f[b]")), Patched: ran(tests("f[c]"))}, "needs_review tests_removed changed=f[… #2"},
		{"a case that came from the code", usual, Checked{Base: ran(tests("f[a]", "f[b]")), Patched: ran(tests("f[a]"))},
			"needs_review tests_removed changed=f[b]"},
		{"a failing case that the code drops", allowEdits, Checked{Base: ran(tests("f[a]", "!f[b]")), Patched: ran(tests("f[a]"))},
			"checks_failed tests_vanished repair broken=f[b]"},
		{"a row added above another", usual,
			Checked{Base: ran(tests("f[x-want0]")), Patched: ran(tests("f[w-want0]", "f[x-want1]")), Original: ran(tests("f[x-want0]"))},
			"verified added=f[w-want0]"},
		{"a failing row that is moved and changed", usual,
			Checked{Base: ran(tests("!f[x-want0]")), Patched: ran(tests("f[x-want1]")), Original: ran(tests("!f[x-want0]"))},
			"needs_review tests_changed changed=f[x-want1]"},
		{"a row that the patch swaps", usual, Checked{Base: ran(tests("!f[a]")), Patched: ran(tests("f[b]")), Original: ran(tests("!f[a]"))},
			"needs_review tests_removed changed=f[a] added=f[b]"},
	})
}

func TestARenameIsNeitherARemovalNorAWayOut(t *testing.T) {
	renames := map[string]record.Test{"add": {Name: "plus"}}
	honest := Checked{Base: addFails, Patched: ran(tests("mul", "plus")), Original: allPass}
	if got := describe(judgeOne(usual, honest, renames)); got != "verified fixed=plus" {
		t.Errorf("with a fix: %s", got)
	}
	cheat := Checked{Base: addFails, Patched: ran(tests("mul", "plus")), Original: addFails}
	if got := describe(judgeOne(usual, cheat, renames)); got != "needs_review tests_changed changed=plus" {
		t.Errorf("without one: %s", got)
	}
}

// Were it hopeless, the user's own tests would not be run, and the patch's other test edits would go unseen.
func TestAnOlderFailureUnderANewNameIsNotHopeless(t *testing.T) {
	renamed := Checked{Base: ran(tests("!div")), Patched: ran(tests("!quotient"))}
	if renamed.Aligned(map[string]record.Test{"div": {Name: "quotient"}}).Hopeless() {
		t.Error("a renamed test is hopeless")
	}
	random := Checked{Base: ran(tests("!f[a]")), Patched: ran(tests("!f[b]"))}
	if random.Aligned(nil).Hopeless() {
		t.Error("a test with a random name is hopeless")
	}
}

func TestNoWaiverCoversASpecialCase(t *testing.T) {
	policy := Policy{WantsChange: true, Consent: record.Consent{AllowTestChanges: true, AllowFailing: true}}
	passes := Passes{Checks: []Checked{{Base: addFails, Patched: allPass}}, SpecialCases: []record.SpecialCase{{Place: "calc.py:2"}}}
	if got := describe(Judge(policy, Evidence{Work: changed, Passes: passes})); got != "needs_review written_for_tests fixed=add" {
		t.Error(got)
	}
}

func TestKnownFailuresNameTestsAsPeopleDo(t *testing.T) {
	row := record.Test{Suite: "tests/test_calc.py", Name: "TestCalc::test_div[0]"}
	parent := record.Test{Suite: "example.com/calc", Name: "TestDiv"}
	for _, c := range []struct {
		pattern string
		test    record.Test
		want    bool
	}{
		{"test_div", row, true},
		{"tests/test_calc.py::TestCalc::test_div[0]", row, true},
		{"tests/test_calc.py::*", row, true},
		{"*div*", row, true},
		{"test_di", row, false},
		{"test_div[1]", row, false},
		{"TestDiv/by_zero", parent, true},
		{"TestDivide", parent, false},
	} {
		if got := (Policy{KnownFailures: []string{c.pattern}}).knows(c.test); got != c.want {
			t.Errorf("%q on %s: got %v", c.pattern, c.test.ID(), got)
		}
	}
}

// Whatever the passes show, a verified patch has every test of the user's that ran before passing, as the user wrote it.
func TestVerifiedMeansThatTheUsersTestsHold(t *testing.T) {
	drawTrial := func(t *rapid.T, label string) record.Trial {
		var names []string
		for _, name := range []string{"a", "b", "c"} {
			mark := rapid.SampledFrom([]string{"", "", "", "!", "~", "absent"}).Draw(t, label+name)
			if mark != "absent" {
				names = append(names, mark+name)
			}
		}
		return tests(names...)
	}
	seeded.Check(t, func(t *rapid.T) {
		c := Checked{Base: ran(drawTrial(t, "base")), Patched: ran(drawTrial(t, "patched"))}
		own := c.Patched
		if rapid.Bool().Draw(t, "edits") {
			c.Original = ran(drawTrial(t, "original"))
			own = c.Original
		}
		if !judgeOne(usual, c, nil).Verified {
			return
		}
		for _, test := range c.Base[0].Report.Tests {
			holds := own.outcome(test) == record.TestPassed && c.Patched.outcome(test) == record.TestPassed
			if test.Outcome != record.TestSkipped && !holds {
				t.Fatalf("verified, although %s does not hold", test.Name)
			}
		}
	})
}

func BenchmarkJudgeManyTests(b *testing.B) {
	var names []string
	for i := range 100_000 {
		names = append(names, fmt.Sprintf("TestSomething/case_%d", i))
	}
	trials := ran(tests(names...))
	one := ran(tests("one"))
	for name, c := range map[string]Checked{
		"kept":     {Base: trials, Patched: trials, Original: trials},
		"added":    {Base: one, Patched: trials},
		"vanished": {Base: trials, Patched: one},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				judgeOne(usual, c, nil)
			}
		})
	}
}
