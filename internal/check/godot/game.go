package godot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/locum/locum/internal/store"
	"github.com/locum/locum/internal/util/filelock"
)

// Game is the folder that stands for a project's one running game. Its supervisor holds a lock there, keeps a report
// up to date, and stops when a byte arrives on a pipe. No process id is stored.
type Game string

func (g Game) file(name string) string { return filepath.Join(string(g), name) }

// Host stops the game that is running, if one is, and then calls play as the one in its place.
// The context that play gets ends at the next Stop or Host.
func (g Game) Host(ctx context.Context, play func(ctx context.Context, save func(Report)) Report) error {
	if err := os.MkdirAll(string(g), 0o700); err != nil {
		return err
	}
	lock := flock.New(g.file("lock"))
	defer lock.Close()
	if err := g.evict(ctx, lock.TryLock); err != nil {
		return err
	}
	if err := syscall.Mkfifo(g.file("stop"), 0o600); err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("make the game's pipe: %w", err)
	}
	pipe, err := os.OpenFile(g.file("stop"), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer pipe.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = pipe.Read(make([]byte, 1)) // a byte, or the end of the game
		cancel()
	}()
	var saved []byte
	save := func(r Report) error {
		data, err := json.Marshal(r)
		if err != nil || string(data) == string(saved) {
			return err
		}
		saved = data
		return renameio.WriteFile(g.file("report.json"), data, 0o600)
	}
	if err := save(Report{}.In(Preparing, "the game is starting")); err != nil {
		return err
	}
	return save(play(ctx, func(r Report) { _ = save(r) })) // a later report makes up for a lost one
}

// evict asks whatever game is running to stop, until free reports that the lock is free.
func (g Game) evict(ctx context.Context, free func() (bool, error)) error {
	return filelock.Poll(ctx, 50*time.Millisecond, func() (bool, error) {
		if ok, err := free(); ok || err != nil {
			return ok, err
		}
		return false, store.Poke(g.file("stop"))
	})
}

func (g Game) idle() (bool, error) {
	held, err := store.Held(g.file("lock"))
	return !held, err
}

// Stop ends the game if it is running, and returns its last report.
func (g Game) Stop(ctx context.Context) (Report, error) {
	if err := g.evict(ctx, g.idle); err != nil {
		return Report{}, err
	}
	return g.Report()
}

// Report says how the game stands, or how it ended.
func (g Game) Report() (r Report, err error) {
	// The lock comes first: once it is free, the report is the last.
	idle, err := g.idle()
	if err != nil {
		return r, err
	}
	data, err := os.ReadFile(g.file("report.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return r.In(None, "no game was started in this project"), nil
	}
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err != nil {
		return r, fmt.Errorf("read the game's report: %w", err)
	}
	if idle && !r.State.Over() {
		return r.In(Failed, "the game ended because its supervisor was killed"), nil
	}
	return r, nil
}
