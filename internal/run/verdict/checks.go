package verdict

import (
	"cmp"
	"slices"

	"github.com/locum/locum/internal/record"
)

// shownFailures is the most failures whose causes a verdict keeps.
const shownFailures = 50

// grades lists the reasons that the checks can give, the gravest first, each with the status that it leads to.
// A reason without a status only keeps a patch from being verified.
var grades = []struct {
	kind   record.ReasonKind
	status record.Status
}{
	{record.BuildFails, record.ChecksFailed},
	{record.TestsBroke, record.ChecksFailed},
	{record.RunnerStopped, record.ChecksFailed},
	{record.TestsVanished, record.ChecksFailed},
	{record.CheckFailed, record.ChecksFailed},
	{record.SomethingWithheld, record.ChecksFailed},
	{record.CheckLacked, record.ChecksFailed},
	{record.OldFailureHides, record.ChecksFailed},
	{record.TestsRemoved, record.NeedsReview},
	{record.TestsChanged, record.NeedsReview},
	{record.PassNeedsEdits, record.NeedsReview},
	{record.WrittenForTests, record.NeedsReview},
	{record.TurnedFlaky, record.NeedsReview},
	{record.StillFailing, record.NoRegressions},
	{record.VariableWithheld, ""},
	{record.HostWithheld, ""},
	{record.NetworkWithheld, ""},
	{record.PathWithheld, ""},
	{record.CheckUnavailable, ""},
	{record.SetupRefused, ""},
	{record.NoTestRan, ""},
	{record.NeverRan, ""},
}

// findings is what the comparisons of all the checks have shown.
type findings struct {
	tests record.Tests
	// hasResults is true when any check gave per-test results.
	hasResults bool
	// proved is true when any check ran a test, or was judged whole. idle are the checks that did neither.
	proved bool
	idle   []string
	// unasked are the places in tests.Failures of the older failures that the task may have been about.
	unasked []int

	counted, waived map[record.ReasonKind][]string
	details         map[record.ReasonKind]string
}

// note adds a name to a reason that counts against the patch.
func (f *findings) note(kind record.ReasonKind, name string) {
	f.counted[kind] = append(f.counted[kind], name)
}

// waive adds a name to a reason that the user has said is not to count.
func (f *findings) waive(kind record.ReasonKind, name string) {
	f.waived[kind] = append(f.waived[kind], name)
}

// detail gives a reason the runner's own words, unless it has some.
func (f *findings) detail(kind record.ReasonKind, words string) {
	f.details[kind] = cmp.Or(f.details[kind], words)
}

// judgeChecks gives work that is in scope the status of the gravest thing that the passes show.
func judgeChecks(p Policy, e Evidence) Verdict {
	passing := record.Success
	if e.Work.Changed {
		passing = record.PatchReady
	}
	if len(e.Passes.Setup)+len(e.Passes.Checks) == 0 {
		if p.MustVerify {
			return fail(record.ChecksFailed, record.Reason{Kind: record.CheckRequired})
		}
		_, reasons := compareAll(p, e.Passes).grade()
		return Verdict{Status: passing, Reasons: reasons}
	}

	f := compareAll(p, e.Passes)
	status, reasons := f.grade()
	wantsRepair := f.markWanted()
	v := Verdict{Status: cmp.Or(status, passing), Reasons: reasons, Tests: f.summary()}
	switch {
	case status == "":
		v.Verified = !slices.ContainsFunc(reasons, func(r record.Reason) bool { return !r.Waived })
		if p.MustVerify && !v.Verified {
			v.Status = record.ChecksFailed
		}
	case p.Advisory:
		v.Status = passing
		if failed := failedCommands(e.Passes); len(failed) > 0 {
			v.Reasons = append([]record.Reason{{Kind: record.OptionalCheckFailed, Names: failed}}, reasons...)
		}
	case status != record.NeedsReview:
		// Pressing an agent on a doubtful test makes it bend the code to that test, so a review is never a repair.
		v.Repairable = p.WantsChange && wantsRepair
	}
	return v
}

func compareAll(p Policy, passes Passes) *findings {
	f := &findings{
		counted: map[record.ReasonKind][]string{},
		waived:  map[record.ReasonKind][]string{},
		details: map[record.ReasonKind]string{},
	}
	for _, setup := range passes.Setup {
		f.noteSetup(setup)
	}
	for _, unchecked := range passes.Unchecked {
		f.noteUnchecked(unchecked)
	}
	for _, checked := range passes.Checks {
		if checked.LeftOut() {
			f.noteLeftOut(checked)
			continue
		}
		newComparison(p, passes, checked.Aligned(passes.Renames), f).run()
	}
	for _, special := range passes.SpecialCases {
		f.note(record.WrittenForTests, special.Place)
	}
	if !f.proved {
		f.counted[record.NoTestRan] = f.idle
	}
	return f
}

// noteSetup counts a failed install against the patch, unless it was refused a host: that is locum's doing.
func (f *findings) noteSetup(setup record.Check) {
	if setup.Passed {
		return
	}
	if len(setup.DeniedHosts) == 0 {
		f.note(record.CheckFailed, setup.Command)
		return
	}
	for _, host := range setup.DeniedHosts {
		f.note(record.SetupRefused, host)
	}
	f.detail(record.SetupRefused, setup.Command)
}

// grade returns the status of the gravest reason that counts, or "", and all the reasons. Waived ones come last.
func (f *findings) grade() (status record.Status, reasons []record.Reason) {
	var waived []record.Reason
	for _, g := range grades {
		if names := f.counted[g.kind]; len(names) > 0 {
			status = cmp.Or(status, g.status)
			reasons = append(reasons, record.Reason{Kind: g.kind, Names: sorted(names), Detail: f.details[g.kind]})
		}
		if names := f.waived[g.kind]; len(names) > 0 {
			waived = append(waived, record.Reason{Kind: g.kind, Names: sorted(names), Detail: f.details[g.kind], Waived: true})
		}
	}
	return status, append(reasons, waived...)
}

// markWanted settles which failures a repair is for, and reports whether there are any.
// A patch that fixed and added nothing was presumably meant for the older failures, unless the task names some of them.
func (f *findings) markWanted() bool {
	failures := f.tests.Failures
	progress := len(f.tests.Fixed)+len(f.tests.Added)+f.tests.Unknown > 0
	named := slices.ContainsFunc(f.unasked, func(i int) bool { return failures[i].Wanted })
	if !progress && !named {
		for _, i := range f.unasked {
			failures[i].Wanted = true
		}
	}
	wanted := func(failure record.Failure) bool { return failure.Wanted }
	return len(f.counted[record.CheckFailed]) > 0 || slices.ContainsFunc(failures, wanted)
}

// summary returns the tests as a result holds them, or nil if no check gave per-test results.
func (f *findings) summary() *record.Tests {
	if !f.hasResults {
		return nil
	}
	t := f.tests
	for _, list := range []*[]string{&t.Fixed, &t.StillFailing, &t.Broken, &t.Changed, &t.Added, &t.Skipped, &t.Flaky, &t.Proving, &t.ProvingByBuild} {
		*list = sorted(*list)
	}
	slices.SortStableFunc(t.Failures, func(a, b record.Failure) int { return cmp.Compare(urgency(a), urgency(b)) })
	t.Failures = append([]record.Failure{}, t.Failures[:min(len(t.Failures), shownFailures)]...)
	return &t
}

// urgency orders failures: what the patch broke, what only its test edits mend, what it was to fix, and the rest.
func urgency(f record.Failure) int {
	switch {
	case !f.Older && f.Pass == record.PatchedPass:
		return 0
	case !f.Older:
		return 1
	case f.Wanted:
		return 2
	default:
		return 3
	}
}

// sorted returns the names in order, once each. It is never nil, so that JSON has an array.
func sorted(names []string) []string {
	all := append([]string{}, names...)
	slices.Sort(all)
	return slices.Compact(all)
}

func failedCommands(passes Passes) []string {
	var failed []string
	for _, c := range passes.Shown() {
		if !c.Passed {
			failed = append(failed, c.Command)
		}
	}
	return failed
}

// Shown returns the set-up commands and the checks of the patched pass, as a result lists them.
func (p Passes) Shown() []record.Check {
	shown := slices.Clone(p.Setup)
	for _, c := range p.Checks {
		if !c.LeftOut() {
			shown = append(shown, c.Shown())
		}
	}
	return shown
}

// Others returns every other time that a check ran, by pass.
func (p Passes) Others() []record.Check {
	var others []record.Check
	for _, c := range p.Checks {
		shown := c.Shown()
		for _, trial := range slices.Concat(c.Base, c.Patched, c.Original, c.NewTests) {
			if trial.Check.Log != shown.Log || c.LeftOut() {
				others = append(others, trial.Check)
			}
		}
	}
	return others
}
