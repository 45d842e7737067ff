package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/manifest"
	"github.com/locum/locum/internal/util/diskfull"
	"github.com/locum/locum/internal/util/text"
)

// The names in a slot's folder. The notes are symlinks, which appear whole and need no disk block.
const (
	treeName     = "tree"
	manifestName = "manifest"
	storeName    = "repos"
	scratchName  = "scratch"
	// admittedName lists the ignored files that belong in the patch.
	admittedName = "admitted"
	claimName    = "claim" // a note: the run that holds the slot
	readyName    = "ready" // a note: the manifest is that run's base
	sizeName     = "size"  // a note: bytes on disk
)

// Slot is a locked workspace. Its methods may be called from several goroutines, and take turns.
type Slot struct {
	Name string
	// Tree is the mirror's root, once Mirror or Capture has run.
	Tree string
	// Lock is the open lock file. A process that inherits it keeps the slot locked.
	Lock *os.File

	dir  string
	mu   sync.Mutex
	base *manifest.Manifest // nil when only on disk
	// littered means that the tree may hold build output.
	littered bool
	// wasReset is false from a Mirror until the first Reset. Until then, captured is what the last Capture saw, or nil.
	wasReset bool
	captured *findings
}

func (s *Slot) path(name string) string { return filepath.Join(s.dir, name) }

// Scratch is a folder beside the tree that no confined process sees. The next Mirror empties it.
func (s *Slot) Scratch() string { return s.path(scratchName) }

// note sets a note, or with an empty value removes it.
func (s *Slot) note(name, value string) error {
	if err := os.RemoveAll(s.path(name)); err != nil || value == "" {
		return err
	}
	return os.Symlink(value, s.path(name))
}

// claim makes the locked slot the owner's. On failure it unlocks it.
func (s *Slot) claim(owner string) (*Slot, error) {
	err := ErrBusy
	if _, missing := os.Lstat(s.path(claimName)); missing != nil {
		// The last run's base must be disowned first, or a crash here would credit this run with its edits.
		if err = errors.Join(os.MkdirAll(s.dir, 0o700), s.note(readyName, "")); err == nil {
			err = s.note(claimName, owner)
		}
	}
	if err != nil {
		return nil, errors.Join(s.explain("claim a workspace", err), s.unlock())
	}
	return s, nil
}

var errNoBase = errors.New("the workspace holds no finished copy of the project")

// load returns the base of the last Mirror, or errNoBase.
func (s *Slot) load() (_ *manifest.Manifest, err error) {
	if s.base != nil {
		return s.base, nil
	}
	if _, err := os.Lstat(s.path(readyName)); errors.Is(err, fs.ErrNotExist) {
		return nil, errNoBase
	}
	if s.base, err = manifest.Load(s.path(manifestName), s.path(storeName)); err != nil {
		// Not wrapped: to callers, fs.ErrNotExist means that there is nothing to save.
		return nil, fmt.Errorf("%s; the files are still in %s", err.Error(), text.Name(s.Tree))
	}
	s.place(s.base.Root)
	return s.base, nil
}

// Idle gives back the memory that describes the base, for the time that the delegate works.
// The next call that needs it reads it from disk.
func (s *Slot) Idle() {
	s.mu.Lock()
	s.forget()
	s.mu.Unlock()
	debug.FreeOSMemory()
}

// Release drops the claim and the lock. Call it only once the patch is safe.
func (s *Slot) Release() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := unix.Flock(int(s.Lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		return fmt.Errorf("release the workspace: %w", fs.ErrClosed) // the claim may be another run's by now
	}
	err := s.note(claimName, "")
	if err == nil && s.littered {
		s.tidy()
	}
	s.forget()
	return errors.Join(err, s.unlock())
}

// forget drops what is known of the base in memory.
func (s *Slot) forget() {
	s.base = nil
	s.captured = nil
}

// tidy removes build output, which can dwarf the size that an idle slot is known by. The next Mirror makes up for a failure.
func (s *Slot) tidy() {
	base, err := s.load()
	if err != nil {
		return
	}
	tree, err := s.openTree()
	if err != nil {
		return
	}
	defer tree.Close()
	drifts, _ := (&survey{tree: tree, sourceFoldersOnly: true}).run(context.Background(), base)
	for _, d := range drifts {
		for _, name := range d.strays {
			_ = tree.Remove(fsys.Join(d.path, name))
		}
	}
}

// unlock frees the slot at once, although a child between fork and exec may still share the lock file.
func (s *Slot) unlock() error {
	return errors.Join(unix.Flock(int(s.Lock.Fd()), unix.LOCK_UN), s.Lock.Close())
}

// Abandon drops the lock and keeps the claim, so that Reclaim can save the work later.
func (s *Slot) Abandon() error { return s.Lock.Close() }

// openTree opens the mirror's root, making it a folder that can be read if it is not.
func (s *Slot) openTree() (fsys.Dir, error) {
	info, err := os.Lstat(s.Tree)
	if err != nil || !info.IsDir() {
		err = errors.Join(os.RemoveAll(s.Tree), os.MkdirAll(s.Tree, folderPerm))
	} else if info.Mode().Perm()&ownerAll != ownerAll {
		err = os.Chmod(s.Tree, folderPerm)
	}
	if err != nil {
		return fsys.Dir{}, err
	}
	return fsys.Open(s.Tree)
}

// explain names the step that failed, and the remedy where the cause is the machine's.
func (s *Slot) explain(step string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, unix.EMFILE):
		return fmt.Errorf("%s: %w; raise `ulimit -n`", step, err)
	}
	return diskfull.Explain(fmt.Errorf("%s: %w", step, err))
}

// remarks gathers paths under the reason why they need the user's attention.
type remarks struct {
	mu    sync.Mutex
	paths map[string][]string
}

func (r *remarks) add(reason, path string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.paths == nil {
		r.paths = map[string][]string{}
	}
	r.paths[reason] = append(r.paths[reason], path)
}

func (r *remarks) warnings() []string {
	var lines []string
	for _, reason := range slices.Sorted(maps.Keys(r.paths)) {
		lines = append(lines, reason+": "+text.List(slices.Sorted(slices.Values(r.paths[reason])), 5))
	}
	return lines
}
