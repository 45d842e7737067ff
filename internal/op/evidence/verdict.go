package evidence

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/lists"
)

// auditVerdict notes a result that claims more than the passes and the patch in its bundle bear out.
func (a *Audit) auditVerdict(request record.Request, r record.Result) {
	for _, c := range slices.Concat(r.Checks, r.Passes) {
		a.Want(a.holds(r, c.Log), "the log of the check %q is not in the bundle", c.Command)
	}
	a.Want(r.TestDiff == "" || a.holds(r, r.TestDiff), "the diff of the test edits is not in the bundle")

	brokeNothing := !slices.ContainsFunc(r.Checks, func(c record.Check) bool { return failed(c) && !excused(r, c) })
	if r.Tests != nil && len(r.Tests.Broken) > 0 {
		brokeNothing = false
	}
	passed := brokeNothing && waiversCover(request, r)
	if r.Verified {
		doubted := slices.ContainsFunc(r.Reasons, func(reason record.Reason) bool { return !reason.Waived })
		a.Want(len(r.Checks) > 0 && passed && !doubted, "%s says verified, but its checks do not", record.ResultFile)
	}
	if !r.Status.BrokeNothing() {
		return
	}
	earned := brokeNothing
	if r.Status.Passed() {
		patchFits := (r.Status == record.PatchReady) == (len(r.ChangedPaths) > 0)
		earned = (passed || request.Advisory) && patchFits
	}
	if r.Status == record.NoRegressions {
		earned = brokeNothing && editsAllowed(request, r)
	}
	a.Want(earned && len(r.OutOfScope) == 0, "%s says %s, but its checks and its patch do not", record.ResultFile, r.Status)
}

// holds reports whether the bundle has a file that r names by the path that it had in the store.
func (a *Audit) holds(r record.Result, path string) bool {
	name := strings.TrimPrefix(path, r.Bundle+"/")
	_, err := os.Stat(filepath.Join(a.Bundle, name))
	return err == nil && filepath.IsLocal(name)
}

func failed(c record.Check) bool { return !c.Passed || c.ExitCode != 0 }

// otherRuns returns the other times that a check's command ran in one pass.
func otherRuns(r record.Result, c record.Check, pass record.Pass) []record.Check {
	return lists.Filter(r.Passes, func(other record.Check) bool { return other.Pass == pass && other.Command == c.Command })
}

// excused reports whether the other passes show that a check's failure need not be the patch's doing.
func excused(r record.Result, c record.Check) bool {
	again := otherRuns(r, c, record.PatchedPass)
	if slices.ContainsFunc(again, func(other record.Check) bool { return other.Passed }) {
		return true
	}
	if c.JudgedWhole() || r.Tests == nil {
		return false
	}
	flaky := len(r.Tests.Flaky) > 0 && len(again) > 0
	older := len(r.Tests.StillFailing) > 0 && slices.ContainsFunc(otherRuns(r, c, record.BasePass), failed)
	return flaky || older
}

// waiversCover reports whether all that keeps a sound patch from passing was waived.
// A known failure is waived by the settings, which the bundle does not hold, so the result's own word stands for that.
func waiversCover(request record.Request, r record.Result) bool {
	if r.Tests != nil && !slices.Equal(r.Tests.StillFailing, r.Waived(record.StillFailing)) {
		return false
	}
	return editsAllowed(request, r)
}

// editsAllowed reports whether the user's own tests held, or the user asked for them to change.
func editsAllowed(request record.Request, r record.Result) bool {
	if request.AllowTestChanges {
		return true
	}
	for _, c := range r.Checks {
		own := otherRuns(r, c, record.OriginalPass)
		held := len(own) == 0 || slices.ContainsFunc(own, func(other record.Check) bool { return other.Passed })
		// An older failure fails both passes, and then only the list of changed tests can tell.
		if !held && !failed(c) {
			return false
		}
	}
	return r.Tests == nil || len(r.Tests.Changed) == 0
}
