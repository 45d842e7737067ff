// Package workspace keeps pooled byte mirrors of a project, and finds what a delegate changed in one.
package workspace

import (
	"context"
	"errors"
	"os"

	"github.com/locum/locum/internal/patch"
)

// Project is the tree that a run mirrors.
type Project struct {
	// Root is the real path of the work tree's top, or of the folder itself when it is in no repository.
	Root string
	// Sub is the user's folder relative to Root, "." at the top.
	Sub string
	// GitDirs are the real paths of the repository's git folders; none when there is no repository.
	GitDirs []string
}

// Find returns the project that holds dir, without starting a process. It refuses the home folder and "/".
func Find(dir string) (Project, error) { return Project{}, errors.ErrUnsupported }

// ErrBusy means that another process holds the slot.
var ErrBusy = errors.New("the workspace is in use")

// Pool is one project's slots, in a folder of its own.
type Pool struct{ Dir string }

// AcquireOptions choose a slot.
type AcquireOptions struct {
	// Owner names the run. The slot stays claimed by it, even past a crash, until Release.
	Owner string
	// Name, if set, asks for that slot and waits for it.
	Name string
}

// Acquire locks a free, unclaimed slot, or makes a new one.
func (p Pool) Acquire(ctx context.Context, o AcquireOptions) (*Slot, error) {
	return nil, errors.ErrUnsupported
}

// Reclaim waits for, and locks, the slot that a dead run still claims, ready for Capture. Without one, the error is fs.ErrNotExist.
func (p Pool) Reclaim(ctx context.Context, owner string) (*Slot, error) {
	return nil, errors.ErrUnsupported
}

// SlotInfo describes a slot without locking it.
type SlotInfo struct {
	Name  string
	Owner string // empty when unclaimed
	Size  int64  // bytes on disk at its last use
	Used  int64  // Unix time of its last use
}

// Slots lists the pool cheaply.
func (p Pool) Slots() ([]SlotInfo, error) { return nil, errors.ErrUnsupported }

// Remove deletes a slot. One that is locked or claimed gives ErrBusy.
func (p Pool) Remove(name string) error { return errors.ErrUnsupported }

// Slot is a locked workspace.
type Slot struct {
	Name string
	// Tree is the mirror's root.
	Tree string
	// Lock is the open lock file. A process that inherits it keeps the slot locked.
	Lock *os.File
}

// MirrorOptions adjust a snapshot.
type MirrorOptions struct {
	// Include names ignored paths or globs, relative to the project's root, to bring in as dependencies.
	Include []string
	// Relocated is true when processes see the tree at its own path and not at the project's,
	// so the project's path is rewritten in dependency text files and absolute links.
	Relocated bool
	// Under holds patches that become part of the base, in order. A clash gives *patch.ConflictError.
	Under []*patch.Patch
	// Progress, if set, hears now and then how many files of a long copy are done.
	Progress func(done, total int)
}

// Snapshot describes the base that Mirror made.
type Snapshot struct {
	Head string // empty without a commit
	// Read holds paths outside Tree that its private .git needs to read. They must never be writable.
	Read     []string
	Warnings []string
}

// Mirror makes the tree equal to the project as it is now, with dependencies and a private .git. That is the base.
func (s *Slot) Mirror(ctx context.Context, p Project, o MirrorOptions) (Snapshot, error) {
	return Snapshot{}, errors.ErrUnsupported
}

// Captured is what a delegate did to the tree.
type Captured struct {
	Patch *patch.Patch // never nil; it may have no changes
	// Ignored lists the topmost ignored or dependency paths that were written. They are not in the patch.
	Ignored  []string
	Warnings []string
}

// Capture stores the difference between the base and the tree as a patch in dir. No process may be writing the tree.
// On a reclaimed slot whose Mirror never finished, the patch is empty.
func (s *Slot) Capture(ctx context.Context, dir string) (Captured, error) {
	return Captured{}, errors.ErrUnsupported
}

// Reset makes the tree exactly base + p (nil: the base): leftovers and dependency edits go, the private .git is
// rebuilt, and every file that differs from the base, or is put back, gets a new mtime.
func (s *Slot) Reset(ctx context.Context, p *patch.Patch) error { return errors.ErrUnsupported }

// Uncommitted stores in dir how the base differs from Snapshot.Head, for patch.BranchOptions.
func (s *Slot) Uncommitted(ctx context.Context, dir string) (*patch.Patch, error) {
	return nil, errors.ErrUnsupported
}

// Release drops the claim and the lock. Call it only once the patch is safe.
func (s *Slot) Release() error { return errors.ErrUnsupported }

// Abandon drops the lock and keeps the claim, so that Reclaim can save the work later.
func (s *Slot) Abandon() error { return errors.ErrUnsupported }

// Idle drops what the slot holds in memory. It is read again when needed.
func (s *Slot) Idle() {}
