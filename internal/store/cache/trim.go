package cache

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/locum/locum/internal/repo/workspace"
)

// Garbage is something that can be deleted without losing work.
type Garbage struct {
	// Kind is "workspace", "cache", "run" or "receipt".
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
	// Remove gives workspace.ErrBusy for what is in use. It is nil for a workspace that a run still claims.
	Remove func() error `json:"-"`

	used time.Time
}

// Trim keeps workspaces and caches under the size cap, and pools small, by deleting what has been idle longest.
// A failure only leaves the space taken until the next run tries again.
func (c Cache) Trim(limit int64, slotsEach int) {
	c.SweepScratch()
	all := c.List(false)
	var total int64
	slots := map[string]int{}
	for _, g := range all {
		if total += g.Bytes; g.Kind == "workspace" && g.Remove != nil {
			slots[filepath.Dir(g.Name)]++
		}
	}
	slices.SortFunc(all, func(a, b Garbage) int { return a.used.Compare(b.used) })
	for _, g := range all {
		spare := g.Kind == "workspace" && slots[filepath.Dir(g.Name)] > slotsEach
		if (spare || total > limit) && g.Remove != nil && g.Remove() == nil {
			total -= g.Bytes
			slots[filepath.Dir(g.Name)]--
		}
	}
}

// List returns every project's workspaces and caches. With measure, the sizes of caches are sure to be current.
func (c Cache) List(measure bool) []Garbage {
	var all []Garbage
	projects, _ := os.ReadDir(filepath.Join(c.Dir, "projects")) // none yet
	for _, project := range projects {
		p := Project(filepath.Join(c.Dir, "projects", project.Name()))
		slots, _ := p.Pool().Slots() // a pool that cannot be read cannot be trimmed either
		for _, slot := range slots {
			g := Garbage{Kind: "workspace", Name: project.Name() + "/" + slot.Name, Bytes: slot.Size, used: time.Unix(slot.Used, 0)}
			if slot.Owner == "" {
				g.Remove = func() error { return p.Pool().Remove(slot.Name) }
			} else if _, err := os.Stat(c.Store.Bundle(slot.Owner)); os.IsNotExist(err) {
				g.Remove = func() error { return removeOrphan(p.Pool(), slot) }
			}
			all = append(all, g)
		}
		if size, used := p.size(measure); size > 0 {
			all = append(all, Garbage{Kind: "cache", Name: project.Name(), Bytes: size, used: used, Remove: p.removeCaches})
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
