// Package gc frees the disk of all that holds no work: idle workspaces, caches and spent runs.
package gc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/store/cache"
	"github.com/locum/locum/internal/util/dirs"
)

// checkLife is how long the record of a "locum check" is kept.
const checkLife = 24 * time.Hour

// Options adjust Run.
type Options struct {
	DryRun bool
	// Runs, if set, also deletes runs older than this that are applied or have no patch, and the receipts of applies that old.
	Runs time.Duration
}

// Run deletes every idle workspace and cache, and returns what it freed.
// The only unapplied patches that it deletes are those that lost a race to one that was applied.
func Run(ctx context.Context, runs *ledger.Ledger, o Options) ([]cache.Garbage, error) {
	runs.RecoverAll(ctx)
	if !o.DryRun {
		runs.Cache.SweepScratch()
		runs.Store.Measure()
	}
	spent, failures := spentRuns(runs, o.Runs)
	receipts, err := oldReceipts(runs, o.Runs)
	failures = errors.Join(failures, err)
	freed := []cache.Garbage{}
	for _, g := range slices.Concat(runs.Cache.List(true), spent, receipts) {
		if g.Remove == nil {
			continue
		}
		var err error
		if !o.DryRun {
			err = g.Remove()
		}
		if err == nil {
			freed = append(freed, g)
		} else if !errors.Is(err, workspace.ErrBusy) {
			failures = errors.Join(failures, fmt.Errorf("delete the %s %s: %w", g.Kind, g.Name, err))
		}
	}
	return freed, failures
}

// spentRuns lists the records that hold no work: those that only served a check and, past age, applied or empty ones.
func spentRuns(runs *ledger.Ledger, age time.Duration) ([]cache.Garbage, error) {
	ids, err := runs.Store.All()
	if err != nil {
		return nil, fmt.Errorf("list the runs: %w", err)
	}
	var spent []cache.Garbage
	all := takeCensus(runs, ids, age)
	for _, id := range ids {
		if r, finished := all.runs[id]; finished && all.isSpent(r) {
			spent = append(spent, cache.Garbage{Kind: "run", Name: id, Bytes: dirs.Size(r.Bundle), Remove: func() error { return runs.Remove(r) }})
		}
	}
	return spent, nil
}

// oldReceipts lists what is kept for undoing the applies that are past age.
func oldReceipts(runs *ledger.Ledger, age time.Duration) ([]cache.Garbage, error) {
	if age == 0 {
		return nil, nil
	}
	all, err := runs.Store.AllReceipts()
	if err != nil {
		return nil, fmt.Errorf("list the receipts: %w", err)
	}
	var old []cache.Garbage
	for _, dir := range all {
		if info, err := os.Stat(dir); err == nil && time.Since(info.ModTime()) > age {
			old = append(old, cache.Garbage{Kind: "receipt", Name: filepath.Base(dir), Bytes: dirs.Size(dir), Remove: func() error { return dirs.Remove(dir) }})
		}
	}
	return old, nil
}
