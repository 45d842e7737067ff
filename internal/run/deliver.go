package run

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/land"
	"github.com/locum/locum/internal/util/diskfull"
)

// deliver makes the branch and the apply that were asked for. If either fails, the patch stays ready and Error says why.
func (j *job) deliver(ctx context.Context, r record.Result) record.Result {
	if r.Status != record.PatchReady {
		r.Warn(undelivered(j.plan.Request.Delivery, r)...)
		return r
	}
	var err error
	if j.plan.Request.Branch {
		// A cancel must not stop it halfway.
		r, err = j.branch(context.WithoutCancel(ctx), r)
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
	name := land.BranchName(j.plan.Request.BranchName, r.ID)
	j.supervisor.emit(record.Event{Kind: record.StageEvent, Stage: record.MakeBranch, Text: name})
	scratch := filepath.Join(r.Bundle, "uncommitted")
	defer os.RemoveAll(scratch)
	uncommitted, err := j.copy.Uncommitted(ctx, scratch)
	if err != nil {
		return r, fmt.Errorf("make the branch: %w", err)
	}
	work := land.Work{Source: r, IDs: []string{r.ID}}
	options := patch.BranchOptions{Name: name, Base: r.BaseCommit, Uncommitted: uncommitted}
	r.Uncommitted, err = land.Branch(ctx, j.core.Ledger, work, j.story.work().patch, options)
	if err != nil {
		return r, err
	}
	r.Branch = &name
	r.Warn(land.BranchWarnings(r.Uncommitted)...)
	return r, nil
}

func (j *job) apply(ctx context.Context, r record.Result) (record.Result, error) {
	if err := land.Unseen(j.core.Ledger, r); err != nil && !j.plan.Request.NoCheck {
		return r, fmt.Errorf("the patch was not applied, because %w: read it, then run \"locum apply %s\"", err, r.ID)
	}
	if err := land.Grounded(j.core.Ledger, r, nil); err != nil {
		return r, fmt.Errorf("the patch was not applied, because %w", err)
	}
	r, err := j.recheck(ctx, r)
	if err != nil {
		return r, err
	}
	j.supervisor.emit(record.Begin(record.ApplyPatch))
	// A cancel must not stop it halfway.
	landing, err := land.Apply(context.WithoutCancel(ctx), j.core.Ledger, land.Work{Source: r, IDs: []string{r.ID}, Checked: r.Recheck != ""})
	r.Warn(landing.Warnings...)
	if err != nil {
		return r, err
	}
	r.Applied = j.core.Ledger.Landed(r.Project, r.ID)
	return r, nil
}

// recheck makes sure that the patch breaks nothing, if the project has changed while the run was at work.
func (j *job) recheck(ctx context.Context, r record.Result) (record.Result, error) {
	// The patch is safe in the bundle, and the workspace that it frees is warm.
	j.releaseCopy()
	j.copy = nil
	check, err := j.core.Recheck(ctx, r, func(request record.Request) (record.Result, error) {
		j.supervisor.emit(record.Begin(record.Recheck))
		return j.core.Run(ctx, request, func(e record.Event) {
			if e.Kind == record.CheckEvent {
				j.supervisor.emit(e)
			}
		})
	})
	if err != nil || check == nil {
		return r, err
	}
	r.Recheck = check.ID
	warnings, err := land.Holds(r, *check)
	r.Warn(warnings...)
	return r, err
}
