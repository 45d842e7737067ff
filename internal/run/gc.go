package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/dirs"
	"github.com/locum/locum/internal/workspace"
)

// Garbage is something that can be deleted without losing work.
type Garbage struct {
	// Kind is "workspace", "cache" or "run".
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`

	used time.Time
	// remove gives workspace.ErrBusy for what is in use.
	remove func() error
}

// GCOptions adjust GC.
type GCOptions struct {
	DryRun bool
	// Runs, if set, also deletes runs older than this that are applied or have no patch.
	Runs time.Duration
}

// GC deletes every idle workspace and cache, and returns what it freed. It never deletes an unapplied patch.
func (c *Core) GC(ctx context.Context, o GCOptions) ([]Garbage, error) {
	c.recoverRuns(ctx)
	if !o.DryRun {
		c.sweepScratch()
	}
	old, err := c.oldRuns(o.Runs)
	freed := []Garbage{}
	for _, g := range slices.Concat(c.cached(true), old) {
		if g.remove == nil {
			continue
		}
		if !o.DryRun {
			if failed := g.remove(); failed != nil {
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

// trim keeps workspaces and caches under the size cap, and pools small, by deleting what has been idle longest.
// A failure only leaves the space taken until the next run tries again.
func (c *Core) trim(s config.Settings) {
	c.sweepScratch()
	all := c.cached(false)
	var total int64
	slots := map[string]int{}
	for _, g := range all {
		if total += g.Bytes; g.Kind == "workspace" && g.remove != nil {
			slots[filepath.Dir(g.Name)]++
		}
	}
	slices.SortFunc(all, func(a, b Garbage) int { return a.used.Compare(b.used) })
	for _, g := range all {
		spare := g.Kind == "workspace" && slots[filepath.Dir(g.Name)] > 2*s.MaxRuns
		if (spare || total > int64(s.DiskLimit)) && g.remove != nil && g.remove() == nil {
			total -= g.Bytes
			slots[filepath.Dir(g.Name)]--
		}
	}
}

// cached lists every project's workspaces and caches. A claimed workspace has no remove.
func (c *Core) cached(measure bool) []Garbage {
	var all []Garbage
	projects, _ := os.ReadDir(filepath.Join(c.Paths.Cache, "projects")) // none yet
	for _, project := range projects {
		dir := filepath.Join(c.Paths.Cache, "projects", project.Name())
		slots, _ := pool(dir).Slots() // a pool that cannot be read cannot be trimmed either
		for _, slot := range slots {
			g := Garbage{Kind: "workspace", Name: project.Name() + "/" + slot.Name, Bytes: slot.Size, used: time.Unix(slot.Used, 0)}
			if slot.Owner == "" {
				g.remove = func() error { return pool(dir).Remove(slot.Name) }
			} else if _, err := os.Stat(c.Store.Bundle(slot.Owner)); os.IsNotExist(err) {
				g.remove = func() error { return removeOrphan(pool(dir), slot) }
			}
			all = append(all, g)
		}
		if size, used := cachesSize(dir, measure); size > 0 {
			all = append(all, Garbage{Kind: "cache", Name: project.Name(), Bytes: size, used: used, remove: func() error { return removeCaches(dir) }})
		}
	}
	return all
}

// removeOrphan removes a slot that is claimed by a run which no longer exists.
func removeOrphan(p workspace.Pool, info workspace.SlotInfo) error {
	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
	defer cancel()
	slot, err := p.Reclaim(ctx, info.Owner)
	if err != nil {
		return workspace.ErrBusy
	}
	return cmp.Or(slot.Release(), p.Remove(info.Name))
}

func cachesDir(projectCache string) string { return filepath.Join(projectCache, "caches") }

// cachesLock is shared by the runs that use a project's caches, and taken alone to delete them.
func cachesLock(projectCache string) *flock.Flock {
	return flock.New(cachesDir(projectCache) + ".lock")
}

// cachesSize measures a project's caches if a run has used them since the last time.
// Unless told to, it spends at most a fiftieth of the time on that, so large caches do not slow short runs.
func cachesSize(projectCache string, always bool) (size int64, used time.Time) {
	note := cachesDir(projectCache) + ".size"
	if info, err := os.Stat(cachesLock(projectCache).Path()); err == nil {
		used = info.ModTime()
	}
	var measured, cost int64
	if data, err := os.ReadFile(note); err == nil {
		_, _ = fmt.Sscan(string(data), &size, &measured, &cost) // a torn note reads as never measured
	}
	if last := time.Unix(0, measured); !always && (used.Before(last) || time.Since(last) < 50*time.Duration(cost)) {
		return size, used
	}
	began := time.Now()
	size = dirs.Size(cachesDir(projectCache))
	_ = os.WriteFile(note, fmt.Appendln(nil, size, began.UnixNano(), int64(time.Since(began))), 0o600) // else it is measured again
	return size, used
}

func removeCaches(projectCache string) error {
	lock := cachesLock(projectCache)
	if free, err := lock.TryLock(); !free {
		return cmp.Or(err, workspace.ErrBusy)
	}
	defer lock.Close()
	// A half-deleted cache could pass for a whole one, so it moves aside first.
	aside := cachesDir(projectCache) + ".gone"
	if err := dirs.Remove(aside); err != nil {
		return err
	}
	if err := os.Rename(cachesDir(projectCache), aside); err != nil && !os.IsNotExist(err) {
		return err
	}
	return errors.Join(dirs.Remove(aside), dirs.Remove(cachesDir(projectCache)+".size"))
}

// oldRuns lists the records that hold no work: those that only served a check and, past age, applied or empty ones.
func (c *Core) oldRuns(age time.Duration) ([]Garbage, error) {
	ids, err := c.Store.All()
	var old []Garbage
	for _, id := range ids {
		r, err := c.Store.Result(id)
		if err != nil || r.Status.Live() {
			continue
		}
		spent := age > 0 && time.Since(r.Ended) > age && (r.Patch == nil || !r.Applied.IsZero())
		if spent || (r.Hidden && r.Engine == noEngine && time.Since(r.Ended) > 24*time.Hour) {
			old = append(old, Garbage{Kind: "run", Name: id, Bytes: dirs.Size(r.Bundle), remove: func() error { return c.Store.Remove(r) }})
		}
	}
	return old, err
}
