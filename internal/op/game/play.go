package game

import (
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/locum/locum/internal/check/godot"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/store"
	"github.com/locum/locum/internal/util/detach"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/usage"
)

// SuperviseCommand is the hidden argument with which locum becomes a game's supervisor.
const SuperviseCommand = "__game"

// firstMoments is how long Start watches a game, so that one that fails at once is not called running.
const firstMoments = time.Second

// Start starts the project's game in place of any that is running, and reports on its first moments.
// The game outlives this process. Ending ctx only stops the wait.
func Start(ctx context.Context, request godot.Request) (godot.Report, error) {
	request.Play = true
	request, err := resolve(request)
	if err != nil {
		return godot.Report{}, err
	}
	pipe, err := detach.Start(SuperviseCommand, request)
	if err != nil {
		return godot.Report{}, fmt.Errorf("start the game's supervisor: %w", err)
	}
	defer pipe.Close()
	stop := context.AfterFunc(ctx, func() { _ = pipe.Close() })
	defer stop()

	var report godot.Report
	err = gob.NewDecoder(pipe).Decode(&report)
	if ctx.Err() != nil {
		return godot.Report{}.In(godot.Preparing, "the game is still starting"), nil
	}
	if err != nil {
		return report, fmt.Errorf("the game's supervisor ended before the game started: %w", err)
	}
	return whole(report), nil
}

// Supervise is the other end of Start. It answers once: after the game's first moments, or when that ends.
func Supervise(ctx context.Context, core *run.Core) error {
	var request godot.Request
	pipe, err := detach.Attach(&request)
	if err != nil {
		return err
	}
	var once sync.Once
	answer := func(r godot.Report) {
		once.Do(func() {
			// The starter may be gone, and the game goes on all the same.
			_ = gob.NewEncoder(pipe).Encode(r)
			pipe.Close()
		})
	}

	var last godot.Report
	game, err := find(core, request.Dir)
	if err == nil {
		err = game.Host(ctx, func(ctx context.Context, save func(godot.Report)) godot.Report {
			last = play(ctx, core, request, save, answer)
			return last
		})
	}
	if err != nil {
		last = last.In(godot.Failed, "%v", err)
	}
	answer(last)
	return err
}

// play runs the game to its end. It saves every report, and gives those after the first moments to settled as well.
func play(ctx context.Context, core *run.Core, request godot.Request, save, settled func(godot.Report)) godot.Report {
	began := sync.OnceValue(time.Now)
	last, err := runGodot(ctx, core, request, func(r godot.Report) {
		save(r)
		if time.Since(began()) >= firstMoments {
			settled(r)
		}
	})
	switch {
	case ctx.Err() != nil:
		return last.In(godot.Stopped, "the game was stopped")
	case err != nil:
		return last.In(godot.Failed, "%v", err)
	}
	return last
}

// Report says how the game of the project that holds dir stands, or how it ended.
func Report(core *run.Core, dir string) (godot.Report, error) {
	game, err := find(core, dir)
	if err != nil {
		return godot.Report{}, err
	}
	return game.Report()
}

// Stop ends that game if it is running, and returns its last report.
func Stop(ctx context.Context, core *run.Core, dir string) (godot.Report, error) {
	game, err := find(core, dir)
	if err != nil {
		return godot.Report{}, err
	}
	return game.Stop(ctx)
}

// find returns the game of the Godot project that holds dir. A workspace has its own.
func find(core *run.Core, dir string) (godot.Game, error) {
	root := godot.Root(dirs.Real(dir))
	switch {
	case root == "":
		return "", usage.Wrap(godot.ErrNoProject)
	case confine.Inside():
		return godot.Game(filepath.Join(os.TempDir(), "locum-game-"+store.Key(root))), nil
	}
	return godot.Game(core.Ledger.Folder("games", root)), nil
}
