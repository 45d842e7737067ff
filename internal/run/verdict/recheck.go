package verdict

import (
	"slices"

	"github.com/locum/locum/internal/record"
)

// StillHolds reports whether a patch breaks nothing in the files on which it was checked again.
// first is the run that gave the patch its verdict.
//
// A failure that the user's own edits cause does not count. Tests show that by name. A check that names no broken test
// is excused if it fails without the patch now, and passed without it at first.
func StillHolds(first, again record.Result) bool {
	if again.Status.BrokeNothing() {
		return true
	}
	if again.Status != record.ChecksFailed || (again.Tests != nil && len(again.Tests.Broken) > 0) {
		return false
	}
	excused := false
	for _, c := range again.Checks {
		if c.Passed {
			continue
		}
		if !c.FailsOnBase || !passedOnBase(first, c.Command) {
			return false
		}
		excused = true
	}
	return excused
}

func passedOnBase(r record.Result, command string) bool {
	return slices.ContainsFunc(r.Passes, func(c record.Check) bool {
		return c.Pass == record.BasePass && c.Command == command && c.Passed
	})
}

// Reconsider returns r with the verdict of a later check of its patch, if that is better and ran all of r's checks.
// The caller knows that nothing but its checks stands against r.
func Reconsider(r, later record.Result) record.Result {
	for _, c := range r.Checks {
		ran := slices.ContainsFunc(later.Checks, func(other record.Check) bool { return other.Command == c.Command })
		if !ran && !c.Setup {
			return r
		}
	}
	if standing(later) <= standing(r) {
		return r
	}
	return Adopt(r, later)
}

// Adopt returns r with the verdict and the evidence of a later check of its patch, or of a part of it.
func Adopt(r, later record.Result) record.Result {
	r.Status = later.Status
	r.Verified = later.Verified
	r.Reasons = later.Reasons
	r.Error = later.Error
	r.Checks = later.Checks
	r.Passes = later.Passes
	r.Tests = later.Tests
	r.SpecialCases = later.SpecialCases
	r.TestEdits = later.TestEdits
	r.TestDiff = later.TestDiff
	r.BaseFingerprint = later.BaseFingerprint
	return r
}

// standing orders the verdicts that checks can give a patch, the worst first.
func standing(r record.Result) int {
	order := []record.Status{record.ChecksFailed, record.NeedsReview, record.NoRegressions, record.PatchReady}
	if r.Status == record.PatchReady && r.Verified {
		return len(order)
	}
	return slices.Index(order, r.Status)
}
