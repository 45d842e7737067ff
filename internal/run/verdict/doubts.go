package verdict

import (
	"slices"

	"github.com/locum/locum/internal/record"
)

// This file says which evidence the judge still wants. Whoever runs the passes asks, so that it need not know the rules.

// LeansOnBase reports whether a failure on the base would excuse one with the patch.
func (c Checked) LeansOnBase() bool {
	return slices.ContainsFunc(c.Patched.failures(), c.failedBefore)
}

// BlamesPatch reports whether the patched pass has a new failure that might not recur. A build error and a timeout would.
func (c Checked) BlamesPatch() bool {
	patched := c.Patched.last()
	if patched.Check.Passed || patched.Check.TimedOut || hasFault(patched, record.DidNotBuild) {
		return false
	}
	isNew := func(t record.Test) bool { return !c.failedBefore(t) }
	if slices.ContainsFunc(failures(patched), isNew) {
		return true
	}
	return len(failures(patched)) == 0 && !c.failsOnBase()
}

// BlamesTestEdits reports whether the user's own tests have a failure that might not recur, and that the base did not have.
func (c Checked) BlamesTestEdits() bool {
	if len(c.Original) == 0 {
		return false
	}
	original := c.Original.last()
	if failedAsWhole(original) && !original.Check.TimedOut {
		return c.Base.passedOnce()
	}
	return slices.ContainsFunc(failures(original), func(t record.Test) bool { return c.Base.outcome(t) == record.TestPassed })
}

// HasNewFlake reports whether anything was flaky with the patch, and has not yet been seen to be without it.
func (c Checked) HasNewFlake(p Policy) bool {
	if c.Patched.flakyAsWhole() && !c.Base.flakyAsWhole() {
		return true
	}
	return slices.ContainsFunc(c.flakyTests(), func(t record.Test) bool { return !c.excusesFlake(p, t) })
}

// Hopeless reports whether the check fails the patch, whatever the user's own tests would show.
func (c Checked) Hopeless() bool {
	patched := c.Patched.last()
	return failedAsWhole(patched) || len(patched.Report.Faults) > 0 || slices.ContainsFunc(failures(patched), c.isBroken)
}

// HasNewTests reports whether the patched pass has tests that the user's own did not.
func (c Checked) HasNewTests(renames map[string]record.Test) bool {
	aligned := c.aligned(renames)
	return slices.ContainsFunc(aligned.Patched.last().Report.Tests, aligned.isAdded)
}

// Unmatched returns the tests that an earlier trial has and the patched pass lacks, and those that only the patched pass has.
func (c Checked) Unmatched(earlier record.Trial) (gone, appeared []record.Test) {
	patched := c.Patched.last().Report
	gone = absentFrom(patched, earlier.Report)
	if len(gone) == 0 {
		return nil, nil
	}
	return gone, absentFrom(earlier.Report, patched)
}

// absentFrom returns the tests of one report that another lacks.
func absentFrom(other, report record.TestReport) []record.Test {
	var absent []record.Test
	rest := other.Tests
	for _, t := range report.Tests {
		for len(rest) > 0 && record.CompareTests(rest[0], t) < 0 {
			rest = rest[1:]
		}
		if len(rest) == 0 || record.CompareTests(rest[0], t) > 0 {
			absent = append(absent, t)
		}
	}
	return absent
}

func hasFault(trial record.Trial, kind record.FaultKind) bool {
	return slices.ContainsFunc(trial.Report.Faults, func(f record.Fault) bool { return f.Kind == kind })
}

// failedBefore reports whether a test failed on the base every time.
func (c Checked) failedBefore(t record.Test) bool { return c.Base.outcome(t) == record.TestFailed }

// isBroken reports whether a test that failed with the patch did so every time, and not on the base.
func (c Checked) isBroken(t record.Test) bool { return !c.failedBefore(t) && !c.Patched.flaky(t) }

// failsOnBase reports whether the check ran to its end on the base, and failed every time.
func (c Checked) failsOnBase() bool {
	return len(c.Base) > 0 && !c.Base.last().Check.TimedOut && !c.Base.passedOnce()
}

// flakyTests returns the tests that both failed and passed with the patch. One may be listed twice.
func (c Checked) flakyTests() []record.Test {
	var flaky []record.Test
	for _, trial := range c.Patched {
		for _, t := range failures(trial) {
			if c.Patched.flaky(t) {
				flaky = append(flaky, t)
			}
		}
	}
	return flaky
}

// excusesFlake reports whether a flaky test is known to fail without the patch too.
func (c Checked) excusesFlake(p Policy, t record.Test) bool {
	return c.Base.saw(t, record.TestFailed) || p.knows(t)
}

// isAdded reports whether a test of the patched pass is sure not to be among the user's own.
func (c Checked) isAdded(t record.Test) bool {
	if c.Base.outcome(t) != record.TestAbsent || c.Original.outcome(t) != record.TestAbsent {
		return false
	}
	whole := func(ts Trials) bool { return len(ts) > 0 && !c.mayLack(ts.last(), t.Suite) }
	return whole(c.Base) || whole(c.Original)
}

// NewlyPassing returns the tests that pass with the patch, and did not on the base.
func (c Checked) NewlyPassing() []record.Test {
	var tests []record.Test
	for _, t := range c.Patched.last().Report.Tests {
		if t.Outcome == record.TestPassed && c.Base.outcome(t) != record.TestPassed {
			tests = append(tests, t)
		}
	}
	return tests
}
