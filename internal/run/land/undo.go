package land

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/store"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/diskfull"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// Undoing says what an undo did.
type Undoing struct {
	Landing
	// IDs are the runs of the apply that was taken back.
	IDs []string
	// More is true when an earlier apply of the same run still stands, such as that of another part.
	More bool
}

// Undo takes back the newest apply of the run id in the project at root, all or nothing. An empty id stands for any run.
func Undo(ctx context.Context, runs *ledger.Ledger, root, id string) (Undoing, error) {
	project, err := lockProject(ctx, runs, root)
	if err != nil {
		return Undoing{}, err
	}
	defer project.unlock()
	undoing, err := project.undo(ctx, id)
	undoing.Warnings = append(project.warnings, undoing.Warnings...)
	return undoing, err
}

func (p *project) undo(ctx context.Context, id string) (Undoing, error) {
	standing, err := p.runs.Standing(p.root)
	if err != nil {
		return Undoing{}, err
	}
	entries, err := p.newestApply(standing, id)
	if err != nil {
		return Undoing{}, err
	}
	undoing := Undoing{IDs: runsOf(entries)}
	if err := p.nothingBuildsOn(entries, standing); err != nil {
		return undoing, err
	}

	first := entries[0]
	applied, err := p.takeBack(ctx, entries)
	undoing.Written = patch.WithPins(applied.Written, first.Pins)
	undoing.Merged = applied.Merged
	if conflict, ok := errors.AsType[*patch.ConflictError](err); ok {
		return undoing, fmt.Errorf("nothing was undone, because later edits conflict with taking run %s back in %s: take those back first",
			first.Run, text.List(conflict.Paths, 20))
	}
	if err != nil {
		return undoing, diskfull.Explain(fmt.Errorf("undo run %s: %w", first.Run, err))
	}
	if first.Apply == "" {
		undoing.Warnings = append(undoing.Warnings, "an older locum applied it and kept no receipt, so its whole patch was reversed, and deleted files have new permissions")
	} else {
		// A receipt that stays behind is dropped with the other old ones.
		_ = dirs.Remove(p.runs.Store.Receipt(p.root, first.Apply))
	}
	undoing.More = slices.ContainsFunc(standing, func(e store.Entry) bool { return e.Run == first.Run && e.Apply != first.Apply })
	return undoing, nil
}

// newestApply returns the entries of the apply that an undo of the run id means.
func (p *project) newestApply(standing []store.Entry, id string) ([]store.Entry, error) {
	for _, newest := range slices.Backward(standing) {
		if id != "" && newest.Run != id {
			continue
		}
		if newest.Apply == "" {
			return p.runs.Entries(newest, []string{newest.Run})
		}
		return lists.Filter(standing, func(e store.Entry) bool { return e.Apply == newest.Apply }), nil
	}
	r, err := p.appliedByFirstRelease(id)
	if err != nil {
		return nil, err
	}
	return p.runs.Entries(store.Entry{Time: r.Applied, Action: store.Applied}, []string{r.ID})
}

// appliedByFirstRelease returns the run id, or with none the newest, whose own result is the only record of its apply.
func (p *project) appliedByFirstRelease(id string) (record.Result, error) {
	if id != "" {
		r, err := p.runs.Stored(id)
		if err != nil || !r.Applied.IsZero() {
			return r, err
		}
		if later, _ := p.runs.Successor(r); later != "" {
			return r, fmt.Errorf("the work of run %s landed with run %s, which carried it on: \"locum undo %[2]s\" takes back both", id, later)
		}
		return r, fmt.Errorf("run %s is not applied, so there is nothing to undo", id)
	}
	ids, err := p.runs.Store.Recent(p.root)
	if err != nil {
		return record.Result{}, fmt.Errorf("list the runs: %w", err)
	}
	var newest record.Result
	for _, id := range ids {
		if r, err := p.runs.Stored(id); err == nil && r.Applied.After(newest.Applied) {
			newest = r
		}
	}
	if newest.ID == "" {
		return newest, fmt.Errorf("no run is applied in %s, so there is nothing to undo", text.Name(p.root))
	}
	return newest, nil
}

// nothingBuildsOn returns an error if a run that was applied later continues, or was started on, one of the entries' runs.
func (p *project) nothingBuildsOn(entries, standing []store.Entry) error {
	ids := runsOf(entries)
	for _, later := range slices.Backward(standing) {
		if !later.Time.After(entries[0].Time) || slices.Contains(ids, later.Run) {
			continue
		}
		// A discarded run no longer says what it was started on.
		request, _ := p.runs.Request(later.Run)
		for _, under := range slices.Concat(later.Earlier, request.On) {
			if slices.Contains(ids, under) {
				return fmt.Errorf("nothing was undone, because run %s builds on run %s and is applied: first run \"locum undo %[1]s\"", later.Run, under)
			}
		}
	}
	return nil
}

// takeBack reverses an apply in the project's files, and logs that.
func (p *project) takeBack(ctx context.Context, entries []store.Entry) (patch.Applied, error) {
	var i intent
	now := time.Now().UTC()
	for _, e := range entries {
		i.Entries = append(i.Entries, store.Entry{Time: now, Action: store.Undone, Run: e.Run, Apply: e.Apply})
	}
	for _, pin := range entries[0].Pins {
		i.Pins = append(i.Pins, record.Pin{Path: pin.Path, Old: pin.New, New: pin.Old})
	}
	if entries[0].Unchanged {
		return patch.Applied{}, p.record(i)
	}
	receipt, err := p.receiptOf(entries[0])
	if err != nil {
		return patch.Applied{}, err
	}
	applied, err := receipt.Undo(ctx, p.root, p.options(i))
	if err == nil && len(applied.Written) == 0 {
		err = p.record(i)
	}
	return applied, err
}

// receiptOf returns what an apply wrote. For one without a receipt, the run's patch stands in.
func (p *project) receiptOf(e store.Entry) (*patch.Receipt, error) {
	if e.Apply != "" {
		receipt, err := patch.LoadReceipt(p.runs.Store.Receipt(p.root, e.Apply))
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("its receipt is gone: locum keeps those of the last %d applies, and \"locum gc --runs\" deletes old ones", keptReceipts)
		}
		return receipt, err
	}
	r, err := p.runs.Store.Result(e.Run)
	if errors.Is(err, ledger.ErrNoRun) {
		err = errors.New("an older locum applied it and kept no receipt, and its patch has been discarded")
	}
	if err != nil {
		return nil, err
	}
	landed, err := p.runs.Remaining(r, e.Time, nil)
	if err != nil {
		return nil, err
	}
	return &patch.Receipt{Patch: landed}, nil
}
