// Package land is the one place that writes a patch into a project: into its files, back out of them, or onto a branch.
package land

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/store"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/diskfull"
	"github.com/locum/locum/internal/util/text"
)

// keptReceipts is how many of a project's newest applies can be undone.
const keptReceipts = 100

// Work is a patch that is to land.
type Work struct {
	// Source is the run that has the patch.
	Source record.Result
	// IDs are the runs that count as applied once it has landed.
	IDs []string
	// Part, if set, takes only these changes of the patch.
	Part []record.Pick
	// Checked is true when the checks have run on the patch together with the user's latest edits.
	Checked bool
}

// Landing says what an apply or an undo wrote.
type Landing struct {
	// Written lists the paths that changed, and Merged those of them that were merged with the user's own edits.
	Written, Merged []string
	// Partial is true when some of the patch is still to be applied.
	Partial  bool
	Warnings []string
}

// Apply writes the work into its project, all or nothing, and logs that.
// It does not ask whether the patch is trusted. The caller has done that.
func Apply(ctx context.Context, runs *ledger.Ledger, w Work) (Landing, error) {
	if err := ProjectExists(w.Source); err != nil {
		return Landing{}, err
	}
	project, err := lockProject(ctx, runs, w.Source.Project)
	if err != nil {
		return Landing{}, err
	}
	defer project.unlock()
	landing, err := project.apply(ctx, w)
	landing.Warnings = append(project.warnings, landing.Warnings...)
	return landing, err
}

func (p *project) apply(ctx context.Context, w Work) (Landing, error) {
	change, release, err := w.Open(ctx, p.runs)
	if err != nil {
		return Landing{}, err
	}
	defer release()
	intent, err := w.intent(ctx, p.runs, change)
	if err != nil {
		return Landing{}, err
	}
	options := p.options(intent)
	options.Receipt = p.runs.Store.Receipt(p.root, intent.Entries[0].Apply)
	applied, err := change.Apply(ctx, p.root, options)
	landing := Landing{Written: applied.Written, Merged: applied.Merged, Partial: intent.Entries[0].Action == store.AppliedPart}
	if err != nil {
		return landing, w.explain(err)
	}
	landing.Written = patch.WithPins(applied.Written, intent.Entries[0].Pins)
	if len(applied.Written) == 0 {
		return landing, p.recordUnchanged(w, intent)
	}
	if len(applied.Merged) > 0 && !w.Checked {
		landing.Warnings = append(landing.Warnings, "merged with your later edits, which no check has seen: "+text.List(applied.Merged, 5))
	}
	p.dropOldReceipts()
	return landing, nil
}

// recordUnchanged logs an apply that wrote no file, unless that is no news. An undo then has only submodules to move back.
func (p *project) recordUnchanged(w Work, i intent) error {
	unlanded := p.runs.Unlanded(p.root, w.IDs)
	isNews := len(unlanded) > 0 && i.Entries[0].Action != store.AppliedPart
	if !isNews && len(i.Entries[0].Pins) == 0 {
		p.warnings = append(p.warnings, patch.MovePins(context.Background(), p.root, i.Pins)...)
		return nil
	}
	for n := range i.Entries {
		i.Entries[n].Unchanged = true
	}
	return p.record(i)
}

// dropOldReceipts bounds the room that receipts take. A failure only leaves some for the next apply.
func (p *project) dropOldReceipts() {
	receipts, _ := p.runs.Store.Receipts(p.root)
	for _, dir := range receipts[:max(len(receipts)-keptReceipts, 0)] {
		_ = dirs.Remove(dir)
	}
}

// Open returns the patch that would land now. The caller calls release when it has done with it.
func (w Work) Open(ctx context.Context, runs *ledger.Ledger) (p *patch.Patch, release func(), err error) {
	p, err = runs.Remaining(w.Source, time.Now(), nil)
	if err != nil || len(w.Part) == 0 {
		return p, func() {}, err
	}
	scratch, err := os.MkdirTemp("", "locum-part-")
	if err != nil {
		return nil, nil, fmt.Errorf("store a part of the patch: %w", err)
	}
	release = func() { os.RemoveAll(scratch) }
	p, err = p.Part(ctx, scratch, w.Part)
	if err != nil {
		release()
		return nil, nil, err
	}
	return p, release, nil
}

// Try returns the paths that Apply would write now, or the conflict that it would meet. It writes nothing.
func Try(ctx context.Context, runs *ledger.Ledger, w Work) ([]string, error) {
	if err := ProjectExists(w.Source); err != nil {
		return nil, err
	}
	p, release, err := w.Open(ctx, runs)
	if err != nil {
		return nil, err
	}
	defer release()
	tried, err := p.Try(ctx, w.Source.Project)
	if err != nil {
		return nil, w.explain(err)
	}
	return patch.WithPins(tried.Written, patch.PendingPins(ctx, w.Source.Project, p.Pins)), nil
}

// intent returns what is to be recorded once p has landed. A part that completes the patch counts as the whole.
func (w Work) intent(ctx context.Context, runs *ledger.Ledger, p *patch.Patch) (intent, error) {
	now := time.Now().UTC()
	entry := store.Entry{Time: now, Action: store.Applied, Apply: store.NewApplyID(now), Part: w.Part}
	// An undo moves back only the submodules that this apply moves, and not one that the user has moved.
	entry.Pins = patch.PendingPins(ctx, w.Source.Project, p.Pins)
	if len(w.Part) > 0 {
		whole, err := runs.Remaining(w.Source, now, nil)
		if err != nil {
			return intent{}, err
		}
		complete, err := whole.CoveredBy(slices.Concat(runs.Picked(w.Source), w.Part))
		if err != nil {
			return intent{}, fmt.Errorf("see what is left of the patch: %w", err)
		}
		if !complete {
			entry.Action = store.AppliedPart
		}
	}
	entries, err := runs.Entries(entry, w.IDs)
	if err != nil {
		return intent{}, fmt.Errorf("read the runs to apply: %w", err)
	}
	return intent{Entries: entries, Pins: p.Pins}, nil
}

func (w Work) explain(err error) error {
	if conflict, ok := errors.AsType[*patch.ConflictError](err); ok {
		return fmt.Errorf("nothing was applied, because your edits conflict with the patch in %s: "+
			"undo them, or have the delegate merge them with \"locum continue %s\"", text.List(conflict.Paths, 20), w.Source.ID)
	}
	return diskfull.Explain(fmt.Errorf("apply the patch: %w", err))
}

// ProjectExists returns an error, with the remedy, if r's project is no longer where it was.
func ProjectExists(r record.Result) error {
	if _, err := os.Stat(r.Project); err != nil {
		return fmt.Errorf("find the project of run %s: %w; move it back, or take the patch elsewhere with \"locum diff %[1]s | git apply\"", r.ID, err)
	}
	return nil
}
