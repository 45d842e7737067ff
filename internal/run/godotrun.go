package run

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/locum/locum/internal/check/godot"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/store"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/launch"
)

// The hidden arguments with which locum runs Godot inside a workspace, and becomes a game's supervisor.
const (
	GodotCommand = "__godot"
	GameCommand  = "__game"
)

// firstMoments is how long StartGame watches a game, so that one that fails at once is not called running.
const firstMoments = time.Second

// settleGodot makes a request start at its project's root, and refuses a bad one.
func settleGodot(req *godot.Request) error {
	project, err := godot.Open(dirs.Real(req.Dir))
	if err == nil && req.Scene != "" {
		req.Scene, err = project.Scene(req.Scene)
	}
	if err = cmp.Or(err, req.Validate()); err != nil {
		return &UsageError{err}
	}
	req.Dir = project.Root
	return nil
}

// Headless checks the Godot project that holds req.Dir.
func (c *Core) Headless(ctx context.Context, req godot.Request) (godot.Report, error) {
	req.Play = false
	if err := settleGodot(&req); err != nil {
		return godot.Report{}, err
	}
	r, err := c.runGodot(ctx, req, func(godot.Report) {})
	return r, cmp.Or(context.Cause(ctx), err)
}

// runGodot carries out req in a workspace: the one that this process is in, or else a new copy of the project.
func (c *Core) runGodot(ctx context.Context, req godot.Request, watch func(godot.Report)) (last godot.Report, err error) {
	if sandbox.Inside() {
		return godot.Run(ctx, sandbox.Nested(req.Dir), req, watch), nil
	}
	// The request goes in as data: a path in a command's arguments would be made readable.
	var request bytes.Buffer
	if err := gob.NewEncoder(&request).Encode(req); err != nil {
		return last, err
	}
	reports, w := io.Pipe()
	var reading sync.WaitGroup
	reading.Go(func() {
		defer reports.Close()
		for decoder := gob.NewDecoder(reports); ; {
			var r godot.Report
			if decoder.Decode(&r) != nil {
				return
			}
			if last = r.In(r.State, "%s", r.Summary); !last.State.Over() {
				watch(last)
			}
		}
	})
	var complaint godot.Log
	_, err = c.Exec(ctx, ExecRequest{Request: record.Request{Dir: req.Dir}, AsCheck: true, Command: launch.Command{
		Path: "locum", Args: []string{GodotCommand}, Stdin: &request, Stdout: w, Stderr: &complaint,
	}})
	_ = w.Close() // it cannot fail
	reading.Wait()
	if complaint.Flush(); err == nil && (last.State == "" || !last.State.Over()) {
		err = fmt.Errorf("locum ended early in Godot's workspace: %s", complaint.Output())
	}
	return last, err
}

// ServeGodot is the end of runGodot that is in the workspace dir.
func (c *Core) ServeGodot(ctx context.Context, dir string, in io.Reader, out io.Writer) error {
	if !sandbox.Inside() {
		return Usagef("this command is locum's own: use \"locum godot\"")
	}
	var req godot.Request
	if err := gob.NewDecoder(in).Decode(&req); err != nil {
		return fmt.Errorf("read the request: %w", err)
	}
	req.Dir = dir
	encoder := gob.NewEncoder(out)
	r, err := c.runGodot(ctx, req, func(r godot.Report) { _ = encoder.Encode(r) }) // the last one's failure says it all
	return cmp.Or(err, encoder.Encode(r))
}

// GameReport says how the game of the project that holds dir stands, or how it ended.
func (c *Core) GameReport(dir string) (godot.Report, error) {
	game, err := c.game(dir)
	if err != nil {
		return godot.Report{}, err
	}
	return game.Report()
}

// StopGame ends that game if it is running, and returns its last report.
func (c *Core) StopGame(ctx context.Context, dir string) (godot.Report, error) {
	game, err := c.game(dir)
	if err != nil {
		return godot.Report{}, err
	}
	return game.Stop(ctx)
}

// game returns the game of the Godot project that holds dir. A workspace has its own.
func (c *Core) game(dir string) (godot.Game, error) {
	root := godot.Root(dirs.Real(dir))
	switch {
	case root == "":
		return "", &UsageError{godot.ErrNoProject}
	case sandbox.Inside():
		return godot.Game(filepath.Join(os.TempDir(), "locum-game-"+store.Key(root))), nil
	}
	return godot.Game(filepath.Join(c.Store.Dir, "games", store.Key(root))), nil
}

// StartGame starts the project's game in place of any that is running, and reports on its first moments.
// The game outlives this process. Ending ctx only stops the wait.
func (c *Core) StartGame(ctx context.Context, req godot.Request) (r godot.Report, err error) {
	req.Play = true
	if err := settleGodot(&req); err != nil {
		return r, err
	}
	reports, err := detach(GameCommand, req)
	if err != nil {
		return r, fmt.Errorf("start the game's supervisor: %w", err)
	}
	defer reports.Close()
	defer context.AfterFunc(ctx, func() { _ = reports.Close() })()
	switch err := gob.NewDecoder(reports).Decode(&r); {
	case ctx.Err() != nil:
		return godot.Report{}.In(godot.Preparing, "the game is still starting"), nil
	case err != nil:
		return r, fmt.Errorf("the game's supervisor ended before the game started: %w", err)
	}
	return r.In(r.State, "%s", r.Summary), nil
}

// SuperviseGame is the other end of StartGame.
func (c *Core) SuperviseGame(ctx context.Context) error {
	var req godot.Request
	out, err := attach(&req)
	if err != nil {
		return err
	}
	var once sync.Once
	// The starter may be gone, and the game goes on all the same.
	answer := func(r godot.Report) { once.Do(func() { _ = errors.Join(gob.NewEncoder(out).Encode(r), out.Close()) }) }
	var final godot.Report
	game, err := c.game(req.Dir)
	if err == nil {
		err = game.Host(ctx, func(ctx context.Context, save func(godot.Report)) godot.Report {
			began := sync.OnceValue(time.Now)
			r, err := c.runGodot(ctx, req, func(r godot.Report) {
				if save(r); time.Since(began()) >= firstMoments {
					answer(r)
				}
			})
			switch final = r; {
			case ctx.Err() != nil:
				final = r.In(godot.Stopped, "the game was stopped")
			case err != nil:
				final = r.In(godot.Failed, "%v", err)
			}
			return final
		})
	}
	if err != nil {
		final = final.In(godot.Failed, "%v", err)
	}
	answer(final)
	return err
}
