package verify

import (
	"context"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/verdict"
)

// Tried is what one check showed on the base, with no patch to judge.
type Tried struct {
	Trial record.Trial
	// Wants are what its tests read or complained of, and did not get.
	Wants []verdict.Want
}

// TryBase runs the plan's checks in the untouched workspace, and remembers that as the base pass for later runs.
// The hints name the exceptions that failures seem to call for.
func (v *Verifier) TryBase(ctx context.Context) (tried []Tried, hints []string, err error) {
	if !v.recallVariables() {
		if err := v.searchVariables(ctx, v.Copy.Tree); err != nil {
			return nil, nil, err
		}
	}
	ran, err := v.runPass(ctx, v.Copy, pass{kind: record.BasePass, checks: v.Plan.Checks, ready: true, explained: true})
	if err != nil {
		return nil, nil, err
	}
	v.rememberBase(baseline{}.add(ran.trials, false))
	for i, trial := range ran.trials {
		tried = append(tried, Tried{Trial: trial, Wants: ran.wants[i]})
	}
	return tried, ran.hints, nil
}
