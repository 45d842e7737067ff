package run

import (
	"context"
	"slices"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// judge gives the captured patch its status.
func (j *job) judge(ctx context.Context) error {
	r := &j.result
	if r.OutOfScope = j.outside(); j.req.ReadOnly {
		r.OutOfScope = slices.Concat(r.ChangedPaths, j.ignored)
	}
	if j.idle() && j.req.Task != "" && !j.req.ReadOnly {
		j.warnOfPatch("the delegate changed nothing in this turn: the patch is only the earlier work")
	}
	if err := j.findCommits(ctx); err != nil {
		return err
	}
	switch {
	case len(r.Commits) > 0:
		r.Fail(record.ChecksFailed, "the delegate made "+text.Count(len(r.Commits), "commit")+", which it was told not to")
		return nil
	case len(r.OutOfScope) > 0:
		r.Fail(record.OutOfScope, "the delegate changed what it was not to change: "+text.List(r.OutOfScope, 5))
		return nil
	case len(r.ChangedPaths) == 0 && !j.req.ReadOnly && !j.req.AllowEmpty && j.role.Delivers() && j.engine != nil:
		r.Fail(record.NoChanges, "the delegate changed nothing")
		if len(j.ignored) > 0 {
			r.Warn("it wrote only ignored files or dependencies, which no patch holds: " + text.List(j.ignored, 5))
		}
		return nil
	}
	if len(j.checks.Checks) > 0 {
		if err := j.verify(ctx); err != nil {
			return err
		}
		if err := j.compareWithBase(ctx); err != nil {
			return err
		}
	}
	failed := slices.IndexFunc(r.Checks, func(c record.Check) bool { return !c.Passed })
	switch {
	case failed >= 0 && !j.req.Advisory:
		r.Fail(record.ChecksFailed, "a check failed: "+text.Line(r.Checks[failed].Command, 200))
		return nil
	case len(r.Checks) == 0 && j.req.MustVerify:
		r.Fail(record.ChecksFailed, "a check is required, and none ran")
		return nil
	case len(r.ChangedPaths) == 0:
		r.Status = record.Success
	default:
		r.Status = record.PatchReady
	}
	r.Verified = len(r.Checks) > 0 && failed < 0
	return nil
}

// inspect notes what a reader must know of the patch. That holds however the turn ended, since any patch can be forced.
func (j *job) inspect() {
	j.warnOfPatch(j.checks.Tampering(j.patch)...)
	_, j.result.Reinstall = j.checks.Setup(j.patch)
}

func (j *job) warnOfPatch(warnings ...string) {
	j.verdictWarnings = append(j.verdictWarnings, warnings...)
	j.result.Warn(warnings...)
}
