// Package verify runs the checks on a patch, and gathers what they show. It judges nothing.
package verify

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/run/snapshot"
	"github.com/locum/locum/internal/util/text"
)

// Verifier checks the patches of one run, one at a time.
type Verifier struct {
	Site confine.Site
	Copy *snapshot.Copy
	Plan check.Plan
	// Bundle is the run's folder, which gets the checks' output.
	Bundle string
	// Timeout bounds each check.
	Timeout time.Duration
	Emit    record.Watcher

	// failsOnBase remembers, by a check's place in the plan, whether it fails without any patch.
	failsOnBase map[int]bool
	// pass is the one that is under way.
	pass *snapshot.Pass
}

// Result is what the checks showed about one patch.
type Result struct {
	// Checks are the set-up commands, and then the checks, as far as they ran.
	Checks   []record.Check
	Warnings []string
}

// Verify runs the checks on exactly base + p. With an error, the result has what was found until then.
func (v *Verifier) Verify(ctx context.Context, p *patch.Patch) (Result, error) {
	var result Result
	v.Emit(record.Begin(record.Clean))
	if err := v.reset(ctx, p); err != nil {
		return result, err
	}
	defer func() { _ = v.pass.End(false) }()
	// Only now is a lockfile in the tree sure to be the project's, and not an ignored leftover.
	setup, _ := v.Plan.Setup(p)
	for i, c := range slices.Concat(setup, v.Plan.Checks) {
		step := step{Check: c, setup: i < len(setup), pass: record.PatchedPass, log: fmt.Sprintf("check-%d.log", i+1)}
		ran, hints, err := v.run(ctx, step)
		if err != nil {
			return result, err
		}
		result.Checks = append(result.Checks, ran)
		result.Warnings = append(result.Warnings, hints...)
		if step.setup && !ran.Passed {
			return result, nil
		}
	}
	if slices.ContainsFunc(result.Checks, func(c record.Check) bool { return !c.Passed }) {
		return v.compareWithBase(ctx, p, result, len(setup))
	}
	result.Warnings = append(result.Warnings, v.rewrites(ctx, p)...)
	return result, ctx.Err()
}

func (v *Verifier) reset(ctx context.Context, p *patch.Patch) error {
	if v.pass != nil {
		_ = v.pass.End(false)
	}
	if err := v.Copy.Reset(ctx, p); err != nil {
		return fmt.Errorf("ready the workspace for checks: %w", err)
	}
	pass, err := v.Copy.BeginPass(ctx)
	if err != nil {
		return err
	}
	v.pass = pass
	return nil
}

// compareWithBase says of each failed check whether it fails without the patch too. The first few results are of the set-up.
func (v *Verifier) compareWithBase(ctx context.Context, p *patch.Patch, result Result, setups int) (Result, error) {
	if len(p.Changes) == 0 {
		return result, nil
	}
	if v.failsOnBase == nil {
		v.failsOnBase = map[int]bool{}
	}
	onBase := false
	for n, c := range v.Plan.Checks {
		ran := &result.Checks[setups+n]
		if ran.Passed || ran.TimedOut {
			continue
		}
		if _, known := v.failsOnBase[n]; !known {
			if !onBase {
				if err := v.reset(ctx, nil); err != nil {
					return result, err
				}
				onBase = true
			}
			base, _, err := v.run(ctx, step{Check: c, pass: record.BasePass, log: fmt.Sprintf("base-check-%d.log", n+1)})
			if err != nil {
				return result, err
			}
			v.failsOnBase[n] = !base.Passed
		}
		ran.FailsOnBase = v.failsOnBase[n]
		if ran.FailsOnBase {
			result.Warnings = append(result.Warnings, "the check already fails on the base, without this patch: "+text.Line(ran.Command, 200))
		}
	}
	// Caches that cannot be kept only make a later pass slower.
	_ = v.pass.End(onBase)
	return result, nil
}
