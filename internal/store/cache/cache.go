// Package cache lays out the folder of all that locum can rebuild, and keeps it small.
package cache

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/store"
	"github.com/locum/locum/internal/store/cache/lane"
	"github.com/locum/locum/internal/util/dirs"
)

// Cache holds every project's workspaces and toolchain caches.
type Cache struct {
	Dir string
	// Store says whether the run that claims a workspace still exists.
	Store store.Store
}

// Project is one project's folder in the cache.
type Project string

// Project returns the folder for the project at root.
func (c Cache) Project(root string) Project {
	return Project(filepath.Join(c.Dir, "projects", store.Key(root)))
}

// Pool holds the project's workspaces.
func (p Project) Pool() workspace.Pool { return workspace.Pool{Dir: filepath.Join(string(p), "pool")} }

// Caches is the folder of the project's toolchain caches.
func (p Project) Caches() string { return filepath.Join(string(p), "caches") }

// DelegateCaches are the toolchain caches that delegates write.
func (p Project) DelegateCaches() string { return filepath.Join(p.Caches(), "delegate") }

// CheckCaches are the toolchain caches of the checks, which no delegate can reach.
func (p Project) CheckCaches() lane.Set { return lane.Set{Dir: filepath.Join(p.Caches(), "passes")} }

// DropOldCheckCaches deletes the caches that earlier versions let every patch's checks write. Nothing reads them,
// so a failure only leaves the space taken.
func (p Project) DropOldCheckCaches() { _ = dirs.Remove(filepath.Join(p.Caches(), "checks")) }

// Lock is shared by the runs that use the project's caches, and taken alone to delete them.
func (p Project) Lock() *flock.Flock { return flock.New(p.Caches() + ".lock") }

// size measures a project's caches if a run has used them since the last time.
// Unless told to, it spends at most a fiftieth of the time on that, so large caches do not slow short runs.
func (p Project) size(always bool) (size int64, used time.Time) {
	note := p.Caches() + ".size"
	if info, err := os.Stat(p.Lock().Path()); err == nil {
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
	size = dirs.Size(p.Caches())
	_ = os.WriteFile(note, fmt.Appendln(nil, size, began.UnixNano(), int64(time.Since(began))), 0o600) // else it is measured again
	return size, used
}

func (p Project) removeCaches() error {
	lock := p.Lock()
	if free, err := lock.TryLock(); !free {
		return cmp.Or(err, workspace.ErrBusy)
	}
	defer lock.Close()
	// A half-deleted cache could pass for a whole one, so it moves aside first.
	aside := p.Caches() + ".gone"
	if err := dirs.Remove(aside); err != nil {
		return err
	}
	if err := os.Rename(p.Caches(), aside); err != nil && !os.IsNotExist(err) {
		return err
	}
	return errors.Join(dirs.Remove(aside), dirs.Remove(p.Caches()+".size"))
}
