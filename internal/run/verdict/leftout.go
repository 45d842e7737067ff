package verdict

import (
	"slices"

	"github.com/locum/locum/internal/record"
)

// Unchecked is a changed file whose check cannot run, and why.
type Unchecked struct{ Name, Cause string }

// LeftOut reports whether a check says nothing about the patch, because it fails here whatever the code is.
// That is so for a gate that cannot pass on the base, and for a check that lacks an install and never gets to a test.
func (c Checked) LeftOut() bool {
	if len(c.Base) == 0 || c.Base.passedOnce() || c.Patched.passedOnce() {
		return false
	}
	// A base pass that was only cut short might have passed.
	if c.Base.last().Check.TimedOut && !c.Patched.last().Check.TimedOut {
		return false
	}
	return c.Gate || (c.Lacks != "" && !anyPassed(c.Base) && !anyPassed(c.Patched))
}

func anyPassed(trials Trials) bool {
	return slices.ContainsFunc(trials.last().Report.Tests, func(t record.Test) bool { return t.Outcome == record.TestPassed })
}

// noteUnchecked keeps a patch from being verified, for a file or a check that could not be tried.
func (f *findings) noteUnchecked(u Unchecked) {
	f.note(record.CheckUnavailable, u.Name)
	f.detail(record.CheckUnavailable, u.Cause)
}

// noteLeftOut accounts for a check that is left out.
func (f *findings) noteLeftOut(c Checked) {
	command := c.Patched.last().Check.Command
	if c.Gate {
		f.idle = append(f.idle, command)
		return
	}
	f.noteUnchecked(Unchecked{Name: command, Cause: c.Lacks})
}
