package verify

import (
	"context"
	"fmt"
	"strings"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/verdict"
)

// Tried is what one check showed on the base, with no patch to judge.
type Tried struct {
	Trial record.Trial
	// Wants are what its tests read or complained of, and did not get.
	Wants []verdict.Want
	// Complaints holds the excerpt of a failed check, and what its failed and skipped tests said.
	Complaints string
	// Ignored are the project's ignored files that those complaints miss, relative to its root.
	Ignored []string
}

// TryBase runs a plan's checks in the untouched workspace, and remembers that as the base pass for later runs.
// The plan starts with the verifier's own checks, and may go on with those that only some patches call for.
// The hints name the exceptions that failures seem to call for.
func (v *Verifier) TryBase(ctx context.Context, plan check.Plan) (tried []Tried, hints []string, err error) {
	if !v.recallVariables() {
		if err := v.searchVariables(ctx, v.Copy.Tree); err != nil {
			return nil, nil, fmt.Errorf("find the variables that the tests read: %w", err)
		}
	}
	wider := &Verifier{Setup: v.Setup, base: base{tree: v.base.tree}}
	wider.Plan = plan.ReadScripts()
	wider.base.memory = wider.newMemory(wider.base.tree)
	ran, err := wider.runPass(ctx, v.Copy, pass{kind: record.BasePass, checks: plan.Checks, ready: true, explained: true})
	if err != nil {
		return nil, nil, err
	}
	wider.rememberBase(baseline{}.add(ran.trials, false))
	if own := len(v.Plan.Checks); own > 0 && own < len(ran.trials) {
		v.rememberBase(baseline{}.add(ran.trials[:own], false))
	}

	for i, trial := range ran.trials {
		t := Tried{Trial: trial, Wants: ran.wants[i], Complaints: complaints(trial)}
		t.Ignored, err = v.Copy.Missed(t.Complaints)
		if err != nil {
			return nil, nil, fmt.Errorf("look for ignored files that the check needs: %w", err)
		}
		tried = append(tried, t)
	}
	return tried, ran.hints, nil
}

func complaints(trial record.Trial) string {
	var said []string
	if !trial.Check.Passed {
		said = append(said, trial.Check.Excerpt)
	}
	for _, t := range trial.Report.Tests {
		if t.Outcome != record.TestPassed && t.Cause != nil && len(said) < explainedFailures {
			said = append(said, t.Cause.Message)
		}
	}
	return strings.Join(said, "\n")
}
