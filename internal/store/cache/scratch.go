package cache

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/locum/locum/internal/util/dirs"
)

func (c Cache) scratchRoot() string { return filepath.Join(c.Dir, "scratch") }

// NewScratch makes a folder for an agent's state outside any run. This process holds a lock on it until discard.
func (c Cache) NewScratch(name string) (dir string, discard func() error, err error) {
	if err := os.MkdirAll(c.scratchRoot(), 0o700); err != nil {
		return "", nil, err
	}
	// No sweep may come between making the folder and locking it.
	making := folderLock(c.scratchRoot())
	if err := making.RLock(); err != nil {
		return "", nil, err
	}
	defer making.Close()
	held, err := os.MkdirTemp(c.scratchRoot(), name)
	if err != nil {
		return "", nil, err
	}
	lock := folderLock(held)
	return filepath.Join(held, "state"), func() error { return errors.Join(dirs.Remove(held), lock.Close()) }, lock.Lock()
}

// SweepScratch removes the folders of processes that were killed. They can hold copies of a login.
// What fails is tried again after the next run.
func (c Cache) SweepScratch() {
	sweeping := folderLock(c.scratchRoot())
	if free, _ := sweeping.TryLock(); !free {
		return
	}
	defer sweeping.Close()
	entries, _ := os.ReadDir(c.scratchRoot())
	for _, entry := range entries {
		lock := folderLock(filepath.Join(c.scratchRoot(), entry.Name()))
		if free, _ := lock.TryLock(); free {
			_ = errors.Join(dirs.Remove(lock.Path()), lock.Close())
		}
	}
}

func folderLock(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }
