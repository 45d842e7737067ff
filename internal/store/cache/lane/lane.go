// Package lane gives each pass of the checks a private copy of the lasting toolchain caches.
//
// No confined process can reach the lasting caches. A pass works in a lane: a locked folder that is made equal to
// them before the pass starts. So whatever the last pass wrote there is gone, however that pass ended.
package lane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/util/dirs"
)

// Set is one project's lasting caches and their lanes.
type Set struct {
	Dir string
	// Mounted says that processes see every lane at MountPoint, and not at its own path.
	Mounted bool
	// Movable reports whether a top folder of the caches also works at another path than it was filled at.
	Movable func(name string) bool
	// Lasts reports whether the content of a folder in the caches may be kept for later passes.
	Lasts func(path string) bool
	// KeptTime returns the mtime that a new or changed file has in later passes.
	KeptTime func(path string, modified time.Time) time.Time
}

// MountPoint is an empty folder at which a lane can be shown.
func (s Set) MountPoint() string { return filepath.Join(s.Dir, "pass") }

// Lane is a locked, private copy of the lasting caches.
type Lane struct {
	// Dir is the real folder.
	Dir string
	// Lock is the open lock file. A process that inherits it keeps the lane from other passes.
	Lock *os.File

	number  int
	set     Set
	lasting lasting
	copies  copies
}

// Acquire locks a free lane, or makes one, and brings it in line with the lasting caches.
func (s Set) Acquire(ctx context.Context) (*Lane, error) {
	kept := lasting(filepath.Join(s.Dir, "lasting"))
	for _, dir := range []string{s.MountPoint(), kept.blobs()} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, fmt.Errorf("make the folder for caches: %w", err)
		}
	}
	reading, err := kept.lockShared(ctx)
	if err != nil {
		return nil, fmt.Errorf("wait for the lasting caches: %w", err)
	}
	defer reading.Close()
	contents := kept.load()

	l, err := s.lockFree(contents.Lane)
	if err != nil {
		return nil, err
	}
	l.lasting = kept
	err = l.restore(ctx, l.usable(contents))
	if errors.Is(err, errDamaged) {
		// The pass starts cold, and the next base pass fills the caches anew.
		err = errors.Join(kept.forget(), l.restore(ctx, nil))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("copy the lasting caches: %w", err), l.Release())
	}
	return l, nil
}

// lockFree locks the first free lane. It begins with the one that filled the lasting caches, because compilers
// reuse what they built from a dependency only while its source is at the same path.
func (s Set) lockFree(warmest int) (*Lane, error) {
	l, err := s.lock(warmest)
	for number := 0; errors.Is(err, unix.EWOULDBLOCK); number++ {
		l, err = s.lock(number)
	}
	if err != nil {
		return nil, fmt.Errorf("lock a copy of the caches: %w", err)
	}
	return l, nil
}

func (s Set) lock(number int) (*Lane, error) {
	dir := filepath.Join(s.Dir, strconv.Itoa(number))
	// This is no flock.Flock, because a keeper inherits the open file.
	file, err := os.OpenFile(dir+".lock", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Lane{Dir: dir, Lock: file, number: number, set: s}, nil
}

// seenAt is the path at which processes see the lane.
func (l *Lane) seenAt() string {
	if l.set.Mounted {
		return dirs.Real(l.set.MountPoint())
	}
	return dirs.Real(l.Dir)
}

// usable returns the part of the lasting caches that works in this lane.
func (l *Lane) usable(contents index) []entry {
	if contents.SeenAt == l.seenAt() {
		return contents.Top
	}
	var movable []entry
	for _, e := range contents.Top {
		if l.set.Movable(e.Name) {
			movable = append(movable, e)
		}
	}
	return movable
}

// Release frees the lane at once, although a child between fork and exec may still share the lock file.
func (l *Lane) Release() error {
	return errors.Join(unix.Flock(int(l.Lock.Fd()), unix.LOCK_UN), l.Lock.Close())
}
