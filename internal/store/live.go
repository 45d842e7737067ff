package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/filelock"
)

const idLength = 8

// Live is a supervisor's hold on its run.
type Live struct {
	store  Store
	id     string
	lock   *flock.Flock
	cancel *os.File
	// woken holds a token once a message may have come.
	woken chan struct{}
}

// Create gives r its id and its name, and publishes the run. Its lock is held from before anyone can see it until Close.
// When another process calls Cancel, cancelled is called.
func (s Store) Create(req record.Request, r *record.Result, cancelled func()) (*Live, error) {
	r.ID = strings.ToLower(rand.Text()[:idLength])
	r.Schema, r.Bundle = record.Schema, s.Bundle(r.ID)
	if r.Thread == "" {
		r.Thread = r.ID
	}
	live := &Live{store: s, id: r.ID, lock: flock.New(s.live(r.ID, "lock")), woken: make(chan struct{}, 1)}
	if err := live.publish(req, r); err != nil {
		cleanup := errors.Join(removeFile(s.indexEntry(*r)), s.freeName(*r), live.Close())
		if errors.Is(err, errNameTaken) {
			return nil, errors.Join(err, cleanup)
		}
		if errors.Is(err, syscall.EROFS) || errors.Is(err, fs.ErrPermission) {
			// The clean-up can only have failed for the same reason.
			return nil, fmt.Errorf("the store %s is not writable: set LOCUM_HOME, or in an agent's sandbox use locum's MCP tools delegate, wait, diff and apply", s.Dir)
		}
		return nil, errors.Join(fmt.Errorf("record the run in %s (LOCUM_HOME names another place): %w", s.Dir, err), cleanup)
	}
	go live.listen(cancelled)
	return live, nil
}

func (l *Live) publish(req record.Request, r *record.Result) error {
	s, draft := l.store, l.store.live(l.id, "draft")
	for _, dir := range []string{"live", "runs"} {
		if err := os.MkdirAll(filepath.Join(s.Dir, dir), 0o700); err != nil {
			return err
		}
	}
	// The lock comes first: Unfinished sees the run from the moment its pipe exists.
	if err := l.lock.Lock(); err != nil {
		return err
	}
	if !r.Hidden || req.Name != "" {
		if err := s.giveName(r, req.Name); err != nil {
			return err
		}
	}
	if err := os.Mkdir(draft, 0o700); err != nil {
		return err
	}
	err := syscall.Mkfifo(s.live(l.id, "cancel"), 0o600)
	if err != nil {
		return err
	}
	if l.cancel, err = os.OpenFile(s.live(l.id, "cancel"), os.O_RDWR, 0); err != nil {
		return err
	}
	if r.Engine != record.NoEngine {
		if err := l.OpenInbox(); err != nil {
			return err
		}
	}
	for name, v := range map[string]any{record.RequestFile: req, record.ResultFile: r.Whole()} {
		data, err := encode(v)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(draft, name), data, 0o600); err != nil {
			return err
		}
	}
	if !r.Hidden {
		if err := touch(s.indexEntry(*r)); err != nil {
			return err
		}
	}
	if err := touch(s.member(r.Thread, r.ID)); err != nil {
		return err
	}
	return os.Rename(draft, r.Bundle)
}

// Flush makes the run's first records survive a power cut. It is slow, so it is for a run that lasts.
func (l *Live) Flush() error {
	bundle := l.store.Bundle(l.id)
	return errors.Join(syncFile(filepath.Join(bundle, record.RequestFile)), syncFile(filepath.Join(bundle, record.ResultFile)))
}

// SetDirty records whether the run's workspace holds work that its patch does not.
func (l *Live) SetDirty(dirty bool) error {
	if dirty {
		return touch(l.store.live(l.id, "dirty"))
	}
	return removeFile(l.store.live(l.id, "dirty"))
}

// Dirty reads what SetDirty recorded.
func (s Store) Dirty(id string) bool {
	_, err := os.Stat(s.live(id, "dirty"))
	return err == nil
}

// Close ends the hold on a run whose last result is written.
func (l *Live) Close() error { return errors.Join(l.store.Forget(l.id), l.Abandon()) }

// Abandon ends the hold as a crash would, so that the run is recovered later.
func (l *Live) Abandon() error {
	if l.cancel != nil {
		_ = l.cancel.Close() // nothing was written to it
	}
	return l.lock.Close()
}

// Forget removes what marked a run as unfinished.
func (s Store) Forget(id string) error {
	var err error
	for _, kind := range []string{"draft", "gone", "dirty", "inbox", "cancel", "lock"} {
		err = errors.Join(err, dirs.Remove(s.live(id, kind)))
	}
	return err
}

// Alive reports whether a supervisor holds the run.
func (s Store) Alive(id string) (bool, error) { return Held(s.live(id, "lock")) }

// Held reports whether a process holds the lock at path.
func Held(path string) (bool, error) {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return !free, errors.Join(err, lock.Close())
}

// Unfinished returns the runs that are alive, or died before they had tidied up.
func (s Store) Unfinished() ([]string, error) {
	entries, err := names(filepath.Join(s.Dir, "live"))
	var ids []string
	for _, entry := range entries {
		if id, kind, _ := strings.Cut(entry, "."); kind == "cancel" || kind == "gone" {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// Cancel asks a run's supervisor to stop. A run without one is left as it is.
func (s Store) Cancel(id string) error { return Poke(s.live(id, "cancel")) }

// Poke writes a byte to the named pipe at path, if anyone is reading it.
func Poke(path string) error { return signal(path, cancelSignal) }

func signal(path string, which byte) error {
	pipe, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err == nil {
		_, err = pipe.Write([]byte{which})
		err = errors.Join(err, pipe.Close())
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENXIO) || errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}

// LockRecovery lets one process at a time recover a project's dead runs.
func (s Store) LockRecovery(ctx context.Context, root string) (*flock.Flock, error) {
	return filelock.Exclusive(ctx, filepath.Join(s.Project(root), "recovery.lock"), nil)
}
