package verify

import (
	"context"
	"slices"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/verdict"
)

// The run's own checks are known from the start, so their base pass runs beside the delegate. A patch may call for further
// ones. They come after the run's own in every pass, and their base pass runs once the patch is known.

// follow adds the checks that the patch calls for, and notes the files whose checks cannot run.
func (q *inquiry) follow(ctx context.Context) error {
	own := q.Verifier
	plan := own.Plan.For(q.patch.Paths())
	q.Warnings = append(q.Warnings, plan.Notes[len(own.Plan.Notes):]...)
	for _, u := range plan.Unchecked {
		q.Passes.Unchecked = append(q.Passes.Unchecked, verdict.Unchecked{Name: u.File, Cause: u.Cause})
	}
	if q.patch.Empty() {
		// Without a patch the tree is the base, and a gate that fails there is left out anyway.
		plan.Checks = slices.DeleteFunc(slices.Clone(plan.Checks), func(c check.Check) bool { return c.Gate })
		q.Verifier = &Verifier{Setup: own.Setup}
		q.Plan = plan
		return nil
	}
	if len(plan.Checks) == len(own.Plan.Checks) {
		return nil
	}

	// The scripts that the further checks start are read as the base has them, and not as the delegate left them.
	if err := reset(ctx, q.Copy, &patch.Patch{}); err != nil {
		return err
	}
	q.own = own
	q.Verifier = &Verifier{Setup: own.Setup, base: base{tree: own.base.tree}}
	q.Plan = plan.ReadScripts()
	q.base.memory = q.newMemory(q.base.tree)
	return nil
}

// extendBase runs the further checks on the base, unless that is remembered, and puts them after the run's own.
func (q *inquiry) extendBase(ctx context.Context) error {
	if q.own == nil {
		return nil
	}
	first := &inquiry{Verifier: q.own, patience: q.patience}
	first.forgetHastyBase()
	first.awaitBase()
	q.base.awaited = q.patience
	q.base.othersHang = q.own.base.othersHang
	unlock := q.awaitOthersOnBase(ctx)
	defer unlock()
	q.base.known = q.recallBase()
	known := q.own.base.known
	count := len(q.own.Plan.Checks)
	// If the run's own checks have no base pass yet either, the comparison runs them all.
	if q.base.known.Rounds > 0 || count == 0 || len(known.Checks) < count {
		return nil
	}

	q.holdsPatch = false
	ran, err := q.runPass(ctx, q.Copy, pass{kind: record.BasePass, checks: q.Plan.Checks[count:], after: count, limit: q.patience})
	if err != nil {
		return err
	}
	known.Checks = slices.Clone(known.Checks)
	for _, trial := range ran.trials {
		known.Checks = append(known.Checks, verdict.Trials{trial})
	}
	q.base.known = known
	q.rememberBase(known)
	return nil
}

// noteLeftOut names the gates that cannot pass on the base.
func (q *inquiry) noteLeftOut() {
	for i, c := range q.Passes.Checks {
		if c.Gate && c.LeftOut() {
			gate := q.Plan.Checks[i]
			q.Warnings = append(q.Warnings, gate.Label()+" does not pass on the base, so it is left out, although "+gate.Reason)
		}
	}
}

// lacks says what a check is known to lack. An install for the patch may have supplied it.
func lacks(c check.Check, ran outcome) string {
	if len(ran.setup) > 0 {
		return ""
	}
	return c.Lacks
}
