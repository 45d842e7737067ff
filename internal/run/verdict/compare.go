package verdict

import (
	"cmp"
	"slices"
	"sync"

	"github.com/locum/locum/internal/record"
)

// comparison sets the passes of one check side by side, and notes what they show in the findings.
type comparison struct {
	Checked
	*findings
	policy Policy
	// paths are all those that the patch changes, sorted.
	paths []string
	// editsTests is true when the patch changes the user's own tests.
	editsTests bool

	isAdded                   func(record.Test) bool
	patchedGaps, originalGaps gaps
}

func newComparison(p Policy, passes Passes, c Checked, into *findings) comparison {
	return comparison{
		Checked: c, findings: into, policy: p, paths: passes.Paths, editsTests: passes.EditsTests,
		isAdded: c.addedTests(), patchedGaps: c.gapsIn(c.Patched), originalGaps: c.gapsIn(c.Original),
	}
}

func (c comparison) run() {
	patched := c.Patched.last()
	c.hasResults = c.hasResults || len(patched.Report.Runners) > 0 || len(c.Base.last().Report.Runners) > 0
	c.judgePatched()
	c.judgeCompleteness()
	c.judgeWants()
	c.judgeFlakes()
	c.judgeMissing()
	if len(c.Original) > 0 {
		c.judgeOriginal()
	}
	c.judgeProof()
}

func (c comparison) command() string { return c.Patched.last().Check.Command }

// judgePatched sorts the tests of the patched pass by what became of them.
func (c comparison) judgePatched() {
	onBase := c.Base.outcomesInOrder()
	withPatch := c.Patched.outcomesInOrder()
	for _, t := range c.Patched.last().Report.Tests {
		before := onBase(t)
		added := before == record.TestAbsent && c.isAdded(t)
		if added {
			c.tests.Added = append(c.tests.Added, t.ID())
		}
		switch withPatch(t) {
		case record.TestPassed:
			c.notePass(t, before, added)
		case record.TestFailed:
			c.noteFailure(t, before)
		case record.TestSkipped:
			c.tests.Skipped = append(c.tests.Skipped, t.ID())
		}
	}
}

func (c comparison) notePass(t record.Test, before record.Outcome, added bool) {
	c.tests.Passed++
	switch {
	case added:
		c.noteProof(t)
	case before == record.TestAbsent && len(c.paths) > 0:
		c.tests.Unknown++
	case before == record.TestFailed && !c.Patched.flaky(t):
		// A test that passes only as the patch has edited it is changed, and not fixed.
		if len(c.Original) == 0 || c.Original.outcome(t) == record.TestPassed {
			c.tests.Fixed = append(c.tests.Fixed, t.ID())
		}
	}
}

// noteProof lists an added test as proving if it fails without the patch's code.
func (c comparison) noteProof(t record.Test) {
	if len(c.NewTests) == 0 {
		return
	}
	trial := c.NewTests.last()
	outcome := c.NewTests.outcome(t)
	fault, _ := faultOver(trial, t.Suite)
	neverStarted := len(trial.Report.Runners) == 0 && trial.Check.ExitCode != 0
	unbuilt := outcome == record.TestAbsent && (fault.Kind == record.DidNotBuild || neverStarted)
	if outcome == record.TestFailed || unbuilt {
		c.tests.Proving = append(c.tests.Proving, t.ID())
	}
	if unbuilt {
		c.tests.ProvingByBuild = append(c.tests.ProvingByBuild, t.ID())
	}
}

func (c comparison) noteFailure(t record.Test, before record.Outcome) {
	id := t.ID()
	failure := record.Failure{Name: id, Cause: cause(t), Pass: record.PatchedPass, Older: before == record.TestFailed}
	if failure.Older {
		c.tests.StillFailing = append(c.tests.StillFailing, id)
	} else {
		c.tests.Broken = append(c.tests.Broken, id)
	}
	lacks, dismissed := c.lackOf(t, before)
	switch {
	case lacks:
		c.note(record.SomethingWithheld, id)
	case !failure.Older:
		failure.Wanted = true
		c.note(record.TestsBroke, id)
	case dismissed || c.policy.knows(t) || c.policy.Consent.AllowFailing:
		c.waive(record.StillFailing, id)
	default:
		c.note(record.StillFailing, id)
		failure.Wanted = c.policy.asksFor(t)
		c.unasked = append(c.unasked, len(c.tests.Failures))
	}
	c.tests.Failures = append(c.tests.Failures, failure)
}

// judgeCompleteness fails a check in which not everything ran, or which failed for a cause other than a named test.
func (c comparison) judgeCompleteness() {
	patched := c.Patched.last()
	onlyOlder := len(failures(patched)) > 0 && !slices.ContainsFunc(failures(patched), c.isBroken)
	if failedAsWhole(patched) && c.failsForWant() {
		c.note(record.CheckLacked, c.command())
		return
	}
	if failedAsWhole(patched) {
		c.note(record.CheckFailed, c.command())
		return
	}
	if onlyOlder && patched.Check.ExitCode != 0 && c.StopsAtFailure {
		c.note(record.OldFailureHides, c.command())
	}
	for _, fault := range patched.Report.Faults {
		older := slices.ContainsFunc(c.Base.last().Report.Faults, func(old record.Fault) bool {
			return old.Kind == fault.Kind && old.Suite == fault.Suite
		})
		if older && onlyOlder && fault.Kind == record.StoppedEarly {
			c.note(record.OldFailureHides, c.command())
			continue
		}
		c.noteFault(fault, older)
	}
}

func (c comparison) noteFault(fault record.Fault, older bool) {
	name := cmp.Or(fault.Suite, c.command())
	kind := record.RunnerStopped
	if fault.Kind == record.DidNotBuild {
		kind = record.BuildFails
	}
	c.note(kind, name)
	c.detail(kind, fault.Message)
	if older && !c.failsForWant() {
		c.unasked = append(c.unasked, len(c.tests.Failures))
	}
	c.tests.Failures = append(c.tests.Failures, record.Failure{Name: name, Cause: fault.Cause, Pass: record.PatchedPass, Older: older, Wanted: !older})
}

// judgeFlakes notes what both failed and passed with the patch. The patch may be the cause, unless the base did the same.
func (c comparison) judgeFlakes() {
	flaky := c.flakyTests()
	for _, t := range flaky {
		c.tests.Flaky = append(c.tests.Flaky, t.ID())
		if !c.excusesFlake(c.policy, t) {
			c.note(record.TurnedFlaky, t.ID())
		}
	}
	if len(flaky) == 0 && c.turnedFlakyAsWhole() {
		c.note(record.TurnedFlaky, c.command())
	}
}

// judgeMissing finds the tests that ran on the base, and that the patched pass lacks or skips.
func (c comparison) judgeMissing() {
	withPatch := c.Patched.outcomesInOrder()
	stillRun := sync.OnceValue(func() map[record.Test]bool { return passingFamilies(c.Patched.last().Report) })
	for _, t := range c.Base.last().Report.Tests {
		now := withPatch(t)
		if t.Outcome == record.TestSkipped || now == record.TestPassed || now == record.TestFailed {
			continue
		}
		switch {
		case now == record.TestAbsent && c.patchedGaps.mayLack(t.Suite):
			// The fault or the failure that kept it from running has been noted.
			if t.Outcome == record.TestPassed {
				c.tests.Broken = append(c.tests.Broken, t.ID())
			}
		case c.editsExplain(t, now):
			c.noteChanged(record.TestsRemoved, t.ID())
		case now == record.TestAbsent && t.Outcome == record.TestPassed && stillRun()[family(t)]:
			// A test can take its cases from the code, one for each function say, so that a case goes with what it was about.
			c.noteChanged(record.TestsRemoved, t.ID())
		case len(c.Original) == 0 && c.editsTests:
			// The patch failed before the user's own tests were run, so it is open whether its test edits explain this.
		default:
			c.noteVanished(t)
		}
	}
}

func (c comparison) noteVanished(t record.Test) {
	id := t.ID()
	c.tests.Broken = append(c.tests.Broken, id)
	c.note(record.TestsVanished, id)
	// A whole suite can vanish at once, and only the first failures are shown.
	if len(c.counted[record.TestsVanished]) <= shownFailures {
		c.tests.Failures = append(c.tests.Failures, record.Failure{Name: id, Cause: c.whyMissing(t), Pass: record.PatchedPass, Wanted: true})
	}
}

// editsExplain reports whether it is the patch's test edits, and not its code, that keep a test from running.
func (c comparison) editsExplain(t record.Test, now record.Outcome) bool {
	// A test can live among the code, as one in a doc comment does, and go with an edit to its own file.
	if _, edited := slices.BinarySearch(c.paths, t.File); edited && now == record.TestAbsent {
		return true
	}
	if len(c.Original) == 0 {
		return false
	}
	switch c.Original.outcome(t) {
	case record.TestPassed, record.TestFailed:
		return true
	case record.TestAbsent:
		return c.originalGaps.mayLack(t.Suite)
	default:
		return false
	}
}

func (c comparison) whyMissing(t record.Test) record.Cause {
	now := c.Patched.last().Report.Find(t)
	if now.Outcome == record.TestAbsent {
		return record.Cause{Message: "it no longer runs"}
	}
	skip := cause(now)
	skip.Message = "it is now skipped: " + cmp.Or(skip.Message, "no reason was given")
	return skip
}

// judgeOriginal finds the user's own tests that pass only with the patch's test edits, or that those remove or skip.
func (c comparison) judgeOriginal() {
	original := c.Original.last()
	asWritten := c.Original.outcomesInOrder()
	withPatch := c.Patched.outcomesInOrder()
	for _, t := range original.Report.Tests {
		own := asWritten(t)
		now := withPatch(t)
		if own == now || now == record.TestFailed {
			continue
		}
		if now == record.TestPassed {
			c.noteChanged(record.TestsChanged, t.ID())
		} else {
			c.noteChanged(record.TestsRemoved, t.ID())
		}
		if own == record.TestFailed {
			c.tests.Failures = append(c.tests.Failures, record.Failure{Name: t.ID(), Cause: cause(t), Pass: record.OriginalPass})
		}
	}
	// The code has made these vanish, and the edits have brought them back.
	for t := range absentFrom(original.Report, c.Base.last().Report) {
		if c.Patched.outcome(t) == record.TestPassed && !c.originalGaps.mayLack(t.Suite) {
			c.noteChanged(record.TestsChanged, t.ID())
		}
	}
	c.judgeOriginalAsWhole()
}

// judgeOriginalAsWhole finds the suites and checks that, without the patch's test edits, do not run to their end.
func (c comparison) judgeOriginalAsWhole() {
	original := c.Original.last()
	for _, fault := range original.Report.Faults {
		// A runner that stopped at a test which is already listed adds nothing to it.
		if fault.Kind == record.StoppedEarly && slices.ContainsFunc(failures(original), c.passesOnlyEdited) {
			continue
		}
		name := cmp.Or(fault.Suite, c.command())
		c.noteChanged(record.PassNeedsEdits, name)
		c.detail(record.PassNeedsEdits, fault.Message)
		c.tests.Failures = append(c.tests.Failures, record.Failure{Name: name, Cause: fault.Cause, Pass: record.OriginalPass})
	}
	if failedAsWhole(original) && !c.Original.passedOnce() {
		c.noteEdit(record.PassNeedsEdits, c.command())
	}
}

func (c comparison) passesOnlyEdited(t record.Test) bool {
	return c.Original.outcome(t) == record.TestFailed && c.Patched.outcome(t) != record.TestFailed
}

// judgeProof notes whether the check has shown anything: a runner that ran no test has not.
func (c comparison) judgeProof() {
	patched := c.Patched.last()
	ranIn := map[string]bool{}
	for _, t := range patched.Report.Tests {
		if t.Outcome != record.TestSkipped {
			ranIn[t.Suite] = true
		}
	}
	// A check that starts a runner on the base is not judged whole because the patch keeps that from starting.
	base := c.Base.last()
	hasRunner := len(patched.Report.Runners)+len(base.Report.Runners) > 0
	if (hasRunner || c.Gate) && len(ranIn) == 0 && patched.Check.Passed {
		c.idle = append(c.idle, c.command())
		return
	}
	c.proved = true
	// Where the base says nothing, a skip may be the patch's doing. That counts if the base was cut short,
	// or if the patch gets a suite to build only to skip all of it.
	neverReached := len(c.Base) == 0 && len(c.paths) > 0
	cutShort := base.Check.TimedOut || neverReached
	for _, t := range patched.Report.Tests {
		if t.Outcome != record.TestSkipped || c.Base.outcome(t) != record.TestAbsent || c.isAdded(t) {
			continue
		}
		if _, faulty := faultOver(base, t.Suite); cutShort || (faulty && !ranIn[t.Suite]) {
			c.note(record.NeverRan, t.ID())
		}
	}
}

// noteChanged lists a test as changed, for a reason that lies in the patch's test edits.
func (c comparison) noteChanged(kind record.ReasonKind, name string) {
	c.tests.Changed = append(c.tests.Changed, name)
	c.noteEdit(kind, name)
}

// noteEdit notes a reason that the user's waiver of test changes covers.
func (c comparison) noteEdit(kind record.ReasonKind, name string) {
	if c.policy.Consent.AllowTestChanges {
		c.waive(kind, name)
	} else {
		c.note(kind, name)
	}
}

func cause(t record.Test) record.Cause {
	if t.Cause == nil {
		return record.Cause{}
	}
	return *t.Cause
}
