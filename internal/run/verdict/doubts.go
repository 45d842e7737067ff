package verdict

import (
	"iter"
	"slices"

	"github.com/locum/locum/internal/record"
)

// This file says which evidence the judge still wants. Whoever runs the passes asks, so that it need not know the rules.
// It asks of an Aligned check, as the judge does, or the two would disagree about a test that has changed its name.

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
	if c.turnedFlakyAsWhole() {
		return true
	}
	return slices.ContainsFunc(c.flakyTests(), func(t record.Test) bool { return !c.excusesFlake(p, t) })
}

// Hopeless reports whether the check fails the patch, whatever the user's own tests would show.
func (c Checked) Hopeless() bool {
	if c.LeftOut() {
		return false
	}
	patched := c.Patched.last()
	return failedAsWhole(patched) || len(patched.Report.Faults) > 0 || slices.ContainsFunc(failures(patched), c.isBroken)
}

// HasNewTests reports whether the patched pass has tests that the user's own did not.
func (c Checked) HasNewTests() bool { return len(c.AddedTests()) > 0 }

// AddedTests returns those tests.
func (c Checked) AddedTests() []record.Test {
	var added []record.Test
	isAdded := c.addedTests()
	for t := range absentFrom(c.Base.last().Report, c.Patched.last().Report) {
		if isAdded(t) {
			added = append(added, t)
		}
	}
	return added
}

// Unmatched returns the tests that an earlier trial has and the patched pass lacks, and those that only the patched pass has.
// It returns none unless there are some of each, since only then can a test have changed its name.
func (c Checked) Unmatched(earlier record.Trial) (gone, appeared []record.Test) {
	patched := c.Patched.last().Report
	if !swapsNames(earlier.Report, patched) {
		return nil, nil
	}
	return slices.Collect(absentFrom(patched, earlier.Report)), slices.Collect(absentFrom(earlier.Report, patched))
}

// swapsNames reports whether each of two reports has a test that the other lacks.
func swapsNames(a, b record.TestReport) bool {
	lacksAny := func(other, report record.TestReport) bool {
		for range absentFrom(other, report) {
			return true
		}
		return false
	}
	return lacksAny(a, b) && lacksAny(b, a)
}

// absentFrom yields the tests of one report that another lacks.
func absentFrom(other, report record.TestReport) iter.Seq[record.Test] {
	return func(yield func(record.Test) bool) {
		inOther := Trials{{Report: other}}.outcomesInOrder()
		for _, t := range report.Tests {
			if inOther(t) == record.TestAbsent && !yield(t) {
				return
			}
		}
	}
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

// flakyTests returns the tests that are flaky on the patch's code, with its test edits or without. One may be listed twice.
func (c Checked) flakyTests() []record.Test {
	return slices.Concat(c.Patched.flakyTests(), c.Original.flakyTests())
}

// turnedFlakyAsWhole reports whether the check is flaky on the patch's code, for a cause other than a named test, and not on the base.
func (c Checked) turnedFlakyAsWhole() bool {
	withOwnTests := c.Original.flakyAsWhole() && c.Original.passedOnce()
	return (c.Patched.flakyAsWhole() || withOwnTests) && !c.Base.flakyAsWhole()
}

// excusesFlake reports whether a flaky test is flaky without the patch too, or the user has waived its failure.
// Always failing on the base is no excuse, since a fix that works every other time is not one.
func (c Checked) excusesFlake(p Policy, t record.Test) bool {
	return c.Base.flaky(t) || p.knows(t) || (p.Consent.AllowFailing && c.failedBefore(t))
}

// addedTests returns a function that reports whether a test of the patched pass is sure not to be among the user's own.
func (c Checked) addedTests() func(record.Test) bool {
	base := c.gapsIn(c.Base)
	original := c.gapsIn(c.Original)
	return func(t record.Test) bool {
		if c.Base.outcome(t) != record.TestAbsent || c.Original.outcome(t) != record.TestAbsent {
			return false
		}
		return !base.mayLack(t.Suite) || !original.mayLack(t.Suite)
	}
}

// NewlyPassing returns the tests that pass with the patch, and did not on the base.
func (c Checked) NewlyPassing() []record.Test {
	var tests []record.Test
	onBase := c.Base.outcomesInOrder()
	for _, t := range c.Patched.last().Report.Tests {
		if t.Outcome == record.TestPassed && onBase(t) != record.TestPassed {
			tests = append(tests, t)
		}
	}
	return tests
}
