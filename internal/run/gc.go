package run

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/store/cache"
	"github.com/locum/locum/internal/util/dirs"
)

// GCOptions adjust GC.
type GCOptions struct {
	DryRun bool
	// Runs, if set, also deletes runs older than this that are applied or have no patch.
	Runs time.Duration
}

// GC deletes every idle workspace and cache, and returns what it freed. It never deletes an unapplied patch.
func (c *Core) GC(ctx context.Context, o GCOptions) ([]cache.Garbage, error) {
	c.recoverRuns(ctx)
	if !o.DryRun {
		c.cache().SweepScratch()
	}
	old, err := c.oldRuns(o.Runs)
	freed := []cache.Garbage{}
	for _, g := range slices.Concat(c.cache().List(true), old) {
		if g.Remove == nil {
			continue
		}
		if !o.DryRun {
			if failed := g.Remove(); failed != nil {
				if !errors.Is(failed, workspace.ErrBusy) {
					err = errors.Join(err, failed)
				}
				continue
			}
		}
		freed = append(freed, g)
	}
	return freed, err
}

// oldRuns lists the records that hold no work: those that only served a check and, past age, applied or empty ones.
func (c *Core) oldRuns(age time.Duration) ([]cache.Garbage, error) {
	ids, err := c.Store.All()
	var old []cache.Garbage
	for _, id := range ids {
		r, err := c.Store.Result(id)
		if err != nil || r.Status.Live() {
			continue
		}
		spent := age > 0 && time.Since(r.Ended) > age && (r.Patch == nil || !r.Applied.IsZero())
		if spent || (r.Hidden && r.Engine == noEngine && time.Since(r.Ended) > 24*time.Hour) {
			old = append(old, cache.Garbage{Kind: "run", Name: id, Bytes: dirs.Size(r.Bundle), Remove: func() error { return c.Store.Remove(r) }})
		}
	}
	return old, err
}
