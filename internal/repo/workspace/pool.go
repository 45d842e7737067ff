package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/filelock"
)

// ErrBusy means that another process holds the slot.
var ErrBusy = errors.New("the workspace is in use")

// lockInterval is the time between two tries of a slot's lock.
const lockInterval = 20 * time.Millisecond

// Pool is one project's slots, in a folder of its own.
type Pool struct{ Dir string }

// AcquireOptions choose a slot.
type AcquireOptions struct {
	// Owner names the run. The slot stays claimed by it, even past a crash, until Release. Empty makes no claim.
	Owner string
	// Name, if set, asks for that slot and waits for it. If another run died holding it, the error is ErrBusy.
	Name string
}

// Acquire locks a free, unclaimed slot, or makes a new one.
func (p Pool) Acquire(ctx context.Context, o AcquireOptions) (*Slot, error) {
	if err := os.MkdirAll(p.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("make the folder for workspaces: %w", err)
	}
	if o.Name != "" {
		s, err := p.await(ctx, o.Name)
		if err != nil {
			return nil, err
		}
		return s.claim(o.Owner)
	}
	for i := 0; ctx.Err() == nil; i++ {
		s, err := p.lock(strconv.Itoa(i))
		if err == nil {
			s, err = s.claim(o.Owner)
		}
		if !errors.Is(err, ErrBusy) {
			return s, err
		}
	}
	return nil, context.Cause(ctx)
}

// Reclaim waits for, and locks, the slot that a dead run still claims, ready for Capture. Without one, the error is fs.ErrNotExist.
func (p Pool) Reclaim(ctx context.Context, owner string) (*Slot, error) {
	slots, err := p.Slots()
	if err != nil {
		return nil, err
	}
	for _, info := range slots {
		if info.Owner != owner || owner == "" {
			continue
		}
		s, err := p.awaitClaimed(ctx, info.Name, owner)
		if s != nil || err != nil {
			return s, err
		}
	}
	return nil, fmt.Errorf("find the run's workspace: %w", fs.ErrNotExist)
}

// SlotInfo describes a slot without locking it.
type SlotInfo struct {
	Name  string
	Owner string // empty when unclaimed
	Size  int64  // bytes on disk at its last use
	Used  int64  // Unix time of its last use
}

// Slots lists the pool cheaply.
func (p Pool) Slots() ([]SlotInfo, error) {
	entries, err := os.ReadDir(p.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var slots []SlotInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.IsDir() {
			digits, _ := os.Readlink(filepath.Join(p.Dir, entry.Name(), sizeName))
			size, _ := strconv.ParseInt(digits, 10, 64)
			slots = append(slots, SlotInfo{Name: entry.Name(), Owner: p.owner(entry.Name()), Size: size, Used: info.ModTime().Unix()})
		}
	}
	return slots, err
}

// Remove deletes a slot. One that is locked or claimed gives ErrBusy.
func (p Pool) Remove(name string) error {
	s, err := p.lock(name)
	if err != nil {
		return err
	}
	err = ErrBusy
	if p.owner(name) == "" {
		// The manifest goes first, so that a slot that is half removed claims to hold nothing.
		err = errors.Join(os.RemoveAll(s.path(manifestName)), dirs.Remove(s.dir))
	}
	return errors.Join(err, s.unlock())
}

func (p Pool) owner(name string) string {
	owner, _ := os.Readlink(filepath.Join(p.Dir, name, claimName))
	return owner
}

// lock takes a slot's lock or gives ErrBusy. The lock file is beside the slot and is never removed,
// so two processes cannot hold different files of that name. It is not a flock.Flock, because a keeper inherits the open file.
func (p Pool) lock(name string) (*Slot, error) {
	if !filepath.IsLocal(name) || name != filepath.Base(name) || name == "." {
		return nil, fmt.Errorf("%q is not the name of a workspace", name)
	}
	pool, err := filepath.Abs(p.Dir)
	if err == nil {
		pool, err = filepath.EvalSymlinks(pool)
	}
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(pool, name)
	f, err := os.OpenFile(dir+".lock", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("lock a workspace: %w", err)
	}
	if err := unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		f.Close()
		if errors.Is(err, unix.EWOULDBLOCK) {
			return nil, ErrBusy
		}
		return nil, fmt.Errorf("lock %s: %w", f.Name(), err)
	}
	return &Slot{Name: name, Tree: filepath.Join(dir, treeName), Lock: f, dir: dir}, nil
}

// await waits for a slot's lock.
func (p Pool) await(ctx context.Context, name string) (slot *Slot, err error) {
	err = filelock.Poll(ctx, lockInterval, func() (bool, error) {
		slot, err = p.lockIfFree(name)
		return slot != nil, err
	})
	return slot, err
}

// awaitClaimed waits for the lock of a slot that owner claims. It returns no slot if another process reclaims it first.
func (p Pool) awaitClaimed(ctx context.Context, name, owner string) (slot *Slot, err error) {
	err = filelock.Poll(ctx, lockInterval, func() (bool, error) {
		if p.owner(name) != owner {
			return true, nil
		}
		slot, err = p.lockIfFree(name)
		return slot != nil, err
	})
	if slot != nil && p.owner(name) != owner {
		return nil, slot.unlock()
	}
	return slot, err
}

// lockIfFree is lock, but returns no slot and no error when the slot is busy.
func (p Pool) lockIfFree(name string) (*Slot, error) {
	slot, err := p.lock(name)
	if errors.Is(err, ErrBusy) {
		return nil, nil
	}
	return slot, err
}
