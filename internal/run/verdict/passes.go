package verdict

import (
	"slices"

	"github.com/locum/locum/internal/record"
)

// Passes is what running the checks on the four trees showed.
type Passes struct {
	// Setup are the commands that installed the patch's dependencies. If one failed, no check ran.
	Setup  []record.Check
	Checks []Checked
	// Unchecked are the changed files whose checks cannot run.
	Unchecked []Unchecked
	// Paths are all those that the patch changes, sorted.
	Paths []string
	// EditsTests is true when the patch changes the user's own tests, whether or not they have been run.
	EditsTests bool
	// Renames gives, for the ID of a test that the patch only renames or moves, that test as it is now.
	Renames      map[string]record.Test
	SpecialCases []record.SpecialCase
}

// Checked is what the passes showed about one check.
type Checked struct {
	// Base is empty when that pass was not awaited, or there is no patch. Patched is never empty.
	Base, Patched Trials
	// Original is empty when the patch leaves the user's tests alone, and NewTests when it adds none.
	Original, NewTests Trials
	// StopsAtFailure is true when a failing test keeps the check's later steps from running.
	StopsAtFailure bool
	// Withheld are the IDs of the failed tests whose errors show something that locum kept from them.
	Withheld []string
	// Wants are the variables, hosts and paths that the patched pass did not get.
	Wants []Want
	// Gate is true for a detected type check, linter or format check. It can fail a patch, but it is no test.
	Gate bool
	// Lacks says what the check is known to need, and not to have.
	Lacks string
}

// Trials are the times that one check ran on one tree, oldest first.
type Trials []record.Trial

// last is the trial that counts where they differ, because it ran alone. Without any it is zero.
func (ts Trials) last() record.Trial {
	if len(ts) == 0 {
		return record.Trial{}
	}
	return ts[len(ts)-1]
}

// saw reports whether the test had that outcome in any of the trials.
func (ts Trials) saw(t record.Test, outcome record.Outcome) bool {
	return slices.ContainsFunc(ts, func(trial record.Trial) bool { return trial.Report.Find(t).Outcome == outcome })
}

// outcome is how a test fared. One that passed in any trial has passed, so a failure counts only if it holds.
func (ts Trials) outcome(t record.Test) record.Outcome {
	best := record.TestAbsent
	for _, trial := range ts {
		best = better(best, trial.Report.Find(t).Outcome)
	}
	return best
}

// outcomesInOrder returns a function like outcome, which must be given tests in the order of a report.
// It walks the reports once and does not search them, which matters when they hold very many tests.
func (ts Trials) outcomesInOrder() func(record.Test) record.Outcome {
	var rests [][]record.Test
	for _, trial := range ts {
		rests = append(rests, trial.Report.Tests)
	}
	return func(t record.Test) record.Outcome {
		best := record.TestAbsent
		for i, rest := range rests {
			for len(rest) > 0 && record.CompareTests(rest[0], t) < 0 {
				rest = rest[1:]
			}
			if len(rest) > 0 && record.CompareTests(rest[0], t) == 0 {
				best = better(best, rest[0].Outcome)
				rest = rest[1:]
			}
			rests[i] = rest
		}
		return best
	}
}

// better returns the outcome that counts of two: a pass before a failure, and a failure before a skip.
func better(a, b record.Outcome) record.Outcome {
	for _, outcome := range []record.Outcome{record.TestPassed, record.TestFailed, record.TestSkipped} {
		if a == outcome || b == outcome {
			return outcome
		}
	}
	return record.TestAbsent
}

// flaky reports whether a test failed once, and another time either it or its whole check passed.
func (ts Trials) flaky(t record.Test) bool {
	return len(ts) > 1 && ts.saw(t, record.TestFailed) && (ts.saw(t, record.TestPassed) || ts.passedOnce())
}

// flakyTests returns the tests that are flaky. One may be listed twice.
func (ts Trials) flakyTests() []record.Test {
	var flaky []record.Test
	for _, trial := range ts {
		for _, t := range failures(trial) {
			if ts.flaky(t) {
				flaky = append(flaky, t)
			}
		}
	}
	return flaky
}

// flakyAsWhole reports whether the check failed once for a cause other than a named test, and another time did not.
func (ts Trials) flakyAsWhole() bool {
	sound := func(trial record.Trial) bool { return !failedAsWhole(trial) && len(trial.Report.Faults) == 0 }
	return slices.ContainsFunc(ts, sound) && slices.ContainsFunc(ts, func(trial record.Trial) bool { return !sound(trial) })
}

// passedOnce reports whether any of the trials passed.
func (ts Trials) passedOnce() bool {
	return slices.ContainsFunc(ts, func(trial record.Trial) bool { return trial.Check.Passed })
}

// failures returns the tests that failed in the last trial.
func (ts Trials) failures() []record.Test { return failures(ts.last()) }

func failures(trial record.Trial) []record.Test {
	var failed []record.Test
	for _, t := range trial.Report.Tests {
		if t.Outcome == record.TestFailed {
			failed = append(failed, t)
		}
	}
	return failed
}

// failedAsWhole reports whether a check ran out of time, or failed with no test or fault to explain it.
func failedAsWhole(trial record.Trial) bool {
	explained := len(trial.Report.Faults) > 0 || len(failures(trial)) > 0
	return trial.Check.TimedOut || (trial.Check.ExitCode != 0 && !explained)
}

// faultOver returns the fault that may have kept a suite's tests out of a trial's report, if there is one.
func faultOver(trial record.Trial, suite string) (record.Fault, bool) {
	for _, fault := range trial.Report.Faults {
		if fault.Suite == "" || fault.Suite == suite {
			return fault, true
		}
	}
	return record.Fault{}, false
}

// gaps says which tests a report may lack. Finding that out takes a look at every test, so it is done once for a pass.
type gaps struct {
	trial record.Trial
	// anywhere is true when the pass did not run, or ended before its check was done.
	anywhere bool
}

// gapsIn returns the gaps in the last of the trials.
func (c Checked) gapsIn(ts Trials) gaps {
	trial := ts.last()
	stopped := trial.Check.ExitCode != 0 && c.StopsAtFailure
	return gaps{trial: trial, anywhere: len(ts) == 0 || stopped || failedAsWhole(trial)}
}

// mayLack reports whether the report may lack tests that the suite has on that tree.
func (g gaps) mayLack(suite string) bool {
	_, faulty := faultOver(g.trial, suite)
	return faulty || g.anywhere
}

// Shown is the trial of the patched pass that a result lists: the first, unless a later one passed.
func (c Checked) Shown() record.Check {
	shown := c.Patched[0].Check
	if last := c.Patched.last().Check; last.Passed {
		shown = last
	}
	shown.FailsOnBase = !shown.Passed && !shown.TimedOut && c.failsOnBase()
	return shown
}
