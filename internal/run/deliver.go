package run

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/land"
	"github.com/locum/locum/internal/util/diskfull"
)

// deliver makes the branch and the apply that were asked for. If either fails, the patch stays ready and Error says why.
func (j *job) deliver(ctx context.Context, r record.Result) record.Result {
	if r.Status != record.PatchReady {
		r.Warn(undelivered(j.plan.Request.Delivery, r)...)
		return r
	}
	// A cancel must not stop either of them halfway.
	ctx = context.WithoutCancel(ctx)
	var err error
	if j.plan.Request.Branch {
		r, err = j.branch(ctx, r)
	}
	if j.plan.Request.Apply && err == nil {
		r, err = j.apply(ctx, r)
	}
	if err != nil {
		r.Error = new(diskfull.Explain(err).Error())
	}
	return r
}

// undelivered says why a patch that broke nothing, and so may look like a pass, was not delivered as asked.
func undelivered(asked record.Delivery, r record.Result) []string {
	if r.Patch == nil || !land.Takes(r.Status) {
		return nil
	}
	var warnings []string
	if asked.Branch {
		warnings = append(warnings, fmt.Sprintf("no branch was made, because the run ended as %s", r.Status))
	}
	if asked.Apply {
		warnings = append(warnings, fmt.Sprintf("the patch was not applied, because it is %s and not verified: read it, then run \"locum apply %s\"", r.Status, r.ID))
	}
	return warnings
}

func (j *job) branch(ctx context.Context, r record.Result) (record.Result, error) {
	name := cmp.Or(j.plan.Request.BranchName, "locum/"+r.ID)
	j.supervisor.emit(record.Event{Kind: record.StageEvent, Stage: record.MakeBranch, Text: name})
	scratch := filepath.Join(r.Bundle, "uncommitted")
	defer os.RemoveAll(scratch)
	uncommitted, err := j.copy.Uncommitted(ctx, scratch)
	if err != nil {
		return r, fmt.Errorf("make the branch: %w", err)
	}
	warnings, err := land.Branch(ctx, r, name, j.story.work().patch, uncommitted)
	if err != nil {
		return r, err
	}
	r.Branch = &name
	r.Warn(warnings...)
	return r, nil
}

func (j *job) apply(ctx context.Context, r record.Result) (record.Result, error) {
	if err := land.Unseen(r); err != nil && !j.plan.Request.NoCheck {
		return r, fmt.Errorf("the patch was not applied, because %w: read it, then run \"locum apply %s\"", err, r.ID)
	}
	if j.story.work().latent && !j.plan.Request.NoCheck {
		return r, fmt.Errorf("the patch was not applied, because a part of it would act outside the sandbox: read it, then run \"locum apply %s\"", r.ID)
	}
	if err := land.Grounded(j.core.Ledger, r, nil); err != nil {
		return r, fmt.Errorf("the patch was not applied, because %w", err)
	}
	j.supervisor.emit(record.Begin(record.ApplyPatch))
	landing, err := land.Apply(ctx, j.core.Ledger, r, []string{r.ID})
	r.Warn(landing.Warnings...)
	if err != nil {
		return r, err
	}
	r.Applied = j.core.Ledger.Landed(r.Project, r.ID)
	return r, nil
}
