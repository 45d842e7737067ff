package verify

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/locum/locum/internal/check/edits"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/snapshot"
)

// Cross is one patch's tests on another patch's code.
type Cross struct {
	Tests, Code *patch.Patch
	// Dir is the folder that gets the checks' output.
	Dir string
	// Usual is how long the checks are expected to take. The pass is cut short well after that.
	Usual time.Duration
	// Again marks a repeat, which runs while no other pass does.
	Again bool
}

// Split takes a patch apart in the verifier's workspace, and keeps the parts in the folder scratch.
// From then on, the verifier's checks include those that the patch calls for.
func (v *Verifier) Split(ctx context.Context, p *patch.Patch, scratch string) (*edits.Split, error) {
	if err := v.learnVariables(ctx); err != nil {
		return nil, err
	}
	if plan := v.Plan.For(p.Paths()); len(plan.Checks) > len(v.Plan.Checks) {
		// The scripts that the further checks start are read as the base has them.
		if err := reset(ctx, v.Copy, &patch.Patch{}); err != nil {
			return nil, err
		}
		v.Plan = plan.ReadScripts()
	}
	if err := reset(ctx, v.Copy, p); err != nil {
		return nil, err
	}
	split, err := edits.Separate(ctx, edits.Input{Patch: p, Tree: v.Copy.Tree, Plan: v.Plan, Scratch: scratch})
	if err != nil {
		return nil, fmt.Errorf("tell the patch's test edits from its code: %w", err)
	}
	return split, nil
}

// RunCross runs the checks on base + code + tests, and returns the tests that were reported, by their IDs.
// There are none if the two patches do not fit together. The workspace c has the verifier's base, and calls for different ones may overlap.
func (v *Verifier) RunCross(ctx context.Context, c *snapshot.Copy, x Cross) (map[string]record.Test, error) {
	if err := reset(ctx, c, x.Code); err != nil {
		return nil, err
	}
	_, err := x.Tests.Apply(ctx, c.Tree, patch.ApplyOptions{})
	if _, clash := errors.AsType[*patch.ConflictError](err); clash {
		return map[string]record.Test{}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("lay the tests on the code: %w", err)
	}

	own := &Verifier{Setup: v.Setup}
	own.Copy = c
	own.Bundle = x.Dir
	patience := 2*x.Usual + leastPatience
	p := pass{kind: record.CrossPass, patch: x.Code, ready: true, checks: v.Plan.Checks, limit: patience}
	if x.Again {
		p.round = 1
		p.aloneWithin = patience
	}
	ran, err := own.runPass(ctx, c, p)
	tests := map[string]record.Test{}
	for _, trial := range ran.trials {
		for _, t := range trial.Report.Tests {
			// Of two checks that run one test, a failure in either counts.
			if tests[t.ID()].Outcome != record.TestFailed {
				tests[t.ID()] = t
			}
		}
	}
	return tests, err
}
