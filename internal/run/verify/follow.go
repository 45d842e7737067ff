package verify

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/verdict"
)

// The run's own checks are known from the start, so their base pass runs beside the delegate. A patch may call for further
// ones. They come after the run's own in every pass, and their base pass runs once a patch calls for them.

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

	wide, err := own.widen(ctx, plan)
	if err != nil {
		return err
	}
	q.Verifier = wide
	q.isWide = true
	return nil
}

// widen returns a verifier for a plan with further checks. It leaves the base in the workspace.
func (v *Verifier) widen(ctx context.Context, plan check.Plan) (*Verifier, error) {
	// The scripts that the further checks start are read as the base has them, and not as the delegate left them.
	if err := reset(ctx, v.Copy, &patch.Patch{}); err != nil {
		return nil, err
	}
	wide := &Verifier{Setup: v.Setup, base: base{tree: v.base.tree}}
	wide.Plan = plan.ReadScripts()
	wide.base.memory = wide.newMemory(wide.base.tree)
	return wide, nil
}

// extendBase runs the further checks on the base, unless that is remembered, and puts them after the run's own.
func (q *inquiry) extendBase(ctx context.Context) (err error) {
	if !q.isWide {
		return nil
	}
	first := &inquiry{Verifier: q.run, patience: q.patience}
	first.forgetHastyBase()
	first.awaitBase()
	q.base.awaited = q.patience
	q.base.othersHang = q.run.base.othersHang
	unlock := q.awaitOthersOnBase(ctx)
	defer unlock()
	// It has ended by now, or hangs, or has not begun.
	q.run.dropFurther()
	q.base.known = q.recallBase()
	own := q.run.base.known
	count := len(q.run.Plan.Checks)
	// If the run's own checks have no base pass yet either, the comparison runs them all.
	if q.base.known.Rounds > 0 || count == 0 || len(own.Checks) < count {
		return nil
	}
	q.holdsPatch = false
	q.base.known, err = q.addFurther(ctx, own, pass{limit: q.patience})
	return err
}

// addFurther runs the checks that own lacks on the base, in the way that p says. It remembers and returns the whole base pass.
func (v *Verifier) addFurther(ctx context.Context, own baseline, p pass) (baseline, error) {
	p.kind = record.BasePass
	p.after = len(own.Checks)
	p.checks = v.Plan.Checks[p.after:]
	ran, err := v.runPass(ctx, v.Copy, p)
	if err != nil {
		return baseline{}, err
	}
	known := own
	known.Rounds = max(own.Rounds, 1)
	known.Checks = slices.Clone(own.Checks)
	for _, trial := range ran.trials {
		known.Checks = append(known.Checks, verdict.Trials{trial})
	}
	v.rememberBase(known)
	return known, nil
}

// noteAbsentSubmodules keeps the move of a submodule from being verified by checks that do not have its files.
// The workspace holds base + patch.
func (q *inquiry) noteAbsentSubmodules() {
	const cause = `no check sees the move of a submodule that is not checked out; run "git submodule update --init"`
	for _, pin := range q.patch.Pins {
		if _, err := os.Lstat(filepath.Join(q.Copy.Tree, pin.Path, ".git")); err != nil {
			q.Passes.Unchecked = append(q.Passes.Unchecked, verdict.Unchecked{Name: pin.Path, Cause: cause})
		}
	}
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
