package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/latent"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace/kept"
	"github.com/locum/locum/internal/util/text"
)

// work is what was found in the workspace at one moment.
type work struct {
	// patch is what the bundle holds. delivered is the same, but empty for a question about earlier work,
	// which keeps that work for the next turn.
	patch, delivered *patch.Patch
	// ignored are the ignored files and dependencies that were written. No patch holds them.
	ignored []string
	// kept is what the bundle holds beside the patch.
	kept []record.Kept
	// altered are the paths that a judge changed in the work that it was to judge.
	altered []string
	// deletedTests are the test files that the patch deletes.
	deletedTests []string
	// reinstall are the changed files that call for installing dependencies again.
	reinstall []string
	// warnings say what a reader must know of the patch. They hold however the turn ended, since any patch can be forced.
	warnings []string
}

// capture stores the workspace's changes as the run's patch.
func (j *job) capture(ctx context.Context) (*work, error) {
	if j.plan.Role.Access == role.Run {
		return j.captureNothing(ctx)
	}
	j.supervisor.emit(record.Begin(record.Capture))
	captured, err := j.copy.Capture(ctx, j.core.Ledger.PatchDir(j.story.header.ID))
	if err != nil {
		return nil, fmt.Errorf("save the patch: %w", err)
	}
	w := j.newWork(ctx, captured.Patch)
	w.ignored = captured.Ignored
	if j.plan.Policy.ReadOnly && j.story.carried.isAllOf(w.patch) {
		w.delivered = &patch.Patch{}
	}
	if start := j.story.carried.work; start != nil {
		// What locum put back was not written in this run.
		w.ignored = slices.DeleteFunc(w.ignored, func(path string) bool { return slices.Contains(start.ignored, path) })
	}
	keptDir := j.core.Ledger.KeptDir(j.story.header.ID)
	lost, err := j.copy.Keep(ctx, captured, keptDir)
	if err != nil {
		return nil, err
	}
	w.kept, err = kept.List(keptDir)
	if err != nil {
		return nil, err
	}
	latentWarnings := latent.Warnings(w.delivered, j.plan.Site.Project.Root)
	w.warnings = slices.Concat(captured.Warnings, lost, latentWarnings, w.warnings)
	return w, j.supervisor.markSaved()
}

// newWork returns the work that delivers p, with what the plan of the checks has to say about it.
func (j *job) newWork(ctx context.Context, p *patch.Patch) *work {
	w := &work{patch: p, delivered: p, warnings: j.verifier.Plan.BlindSpots(p)}
	_, w.reinstall = j.verifier.Plan.Setup(p)
	deleted, err := j.verifier.DeletedTests(ctx, p)
	if err != nil {
		w.warnings = append(w.warnings, err.Error())
	}
	w.deletedTests = deleted
	return w
}

// captureNothing stands in for capture when a role may build and run, but delivers nothing.
func (j *job) captureNothing(ctx context.Context) (*work, error) {
	name := j.plan.Role.Name
	changed, err := j.copy.Peek(ctx, j.story.header.Bundle)
	if err != nil {
		return nil, fmt.Errorf("see what the %s changed: %w", name, err)
	}
	w := &work{patch: &patch.Patch{}, delivered: &patch.Patch{}}
	var edited []string
	for _, change := range changed.Changes {
		if _, judged := slices.BinarySearch(j.story.judged, change.Path); judged {
			w.altered = append(w.altered, change.Path)
		} else if change.Old != nil {
			edited = append(edited, change.Path)
		}
	}
	if len(edited) > 0 {
		w.warnings = append(w.warnings, fmt.Sprintf(
			"the %s changed %s in its copy, so its own results may not hold for the real files; those edits were thrown away", name, text.List(edited, 5)))
	}
	return w, nil
}
