package run

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/detach"
	"github.com/locum/locum/internal/util/usage"
)

// SuperviseCommand is the hidden argument with which locum becomes a background run's supervisor.
const SuperviseCommand = "__supervise"

// reply is the one message from a supervisor to the process that started it: the run's id, or why there is no run.
type reply struct {
	ID    string
	Error string
	Usage bool
}

func (r reply) err() error {
	switch {
	case r.Usage:
		return usage.Wrap(errors.New(r.Error))
	case r.Error != "":
		return errors.New(r.Error)
	}
	return nil
}

// Start begins a run that outlives this process. It returns once the snapshot is taken, or the run is over.
// Ending ctx only stops the wait: if the run exists by then, it goes on and its result so far is returned.
func (c *Core) Start(ctx context.Context, request record.Request) (record.Result, error) {
	dir, err := filepath.Abs(request.Dir)
	if err != nil {
		return record.Result{}, fmt.Errorf("find the run's folder: %w", err)
	}
	request.Dir = dir
	return c.Detach(ctx, SuperviseCommand, request)
}

// Detach hands a request, whose paths are absolute, to a hidden command that outlives this process and calls Attach.
// It returns the run that the command names, once that releases its caller or ctx ends.
func (c *Core) Detach(ctx context.Context, command string, request any) (record.Result, error) {
	terminal, err := openTerminal()
	if err != nil {
		return record.Result{}, err
	}
	defer terminal.Close()
	pipe, err := detach.Start(command, request, terminal)
	if err != nil {
		return record.Result{}, fmt.Errorf("start the run's supervisor: %w", err)
	}
	defer pipe.Close()

	var answer reply
	if err := gob.NewDecoder(pipe).Decode(&answer); err != nil {
		return record.Result{}, fmt.Errorf("the run's supervisor ended before it recorded anything: %w", err)
	}
	if err := answer.err(); err != nil {
		return record.Result{}, err
	}
	stop := context.AfterFunc(ctx, func() { _ = pipe.Close() })
	defer stop()
	// However the pipe ends, that is the signal.
	_, _ = io.Copy(io.Discard, pipe)
	return c.Ledger.Load(context.WithoutCancel(ctx), answer.ID)
}

// Caller is the process that waits in Detach. It may be gone, and the work goes on all the same.
type Caller struct {
	core     *Core
	pipe     *os.File
	terminal *os.File
	answered bool
	// news is nil until the caller is released. Work that ends before that is reported by the caller itself.
	news *notifier
}

// Attach is the other end of Detach. It reads the request.
func (c *Core) Attach(request any) (*Caller, error) {
	pipe, err := detach.Attach(request)
	if err != nil {
		return nil, err
	}
	return &Caller{core: c, pipe: pipe, terminal: detach.File(0)}, nil
}

// Created tells the caller the id of its run. Only the first call of Created or Refuse counts.
func (c *Caller) Created(id string) { c.send(reply{ID: id}) }

// Refuse tells the caller why it has no run. It does nothing for a nil error.
func (c *Caller) Refuse(err error) {
	if err != nil {
		c.send(reply{Error: err.Error(), Usage: usage.Is(err)})
	}
}

// Release lets the caller go on, while the work on that request continues. A second call does nothing.
func (c *Caller) Release(request record.Request) {
	if c.news == nil {
		_ = c.pipe.Close()
		c.news = c.core.newNotifier(request, c.terminal)
	}
}

// Announce tells the user how the work has ended, if the caller was released before that and their settings ask for it.
func (c *Caller) Announce(ctx context.Context, r record.Result) {
	if c.news != nil {
		c.news.announce(context.WithoutCancel(ctx), r)
	}
}

func (c *Caller) send(r reply) {
	if !c.answered {
		c.answered = true
		_ = gob.NewEncoder(c.pipe).Encode(r)
	}
}

// Supervise is the other end of Start. It releases its caller once the snapshot is taken.
func (c *Core) Supervise(ctx context.Context) error {
	var request record.Request
	caller, err := c.Attach(&request)
	if err != nil {
		return err
	}
	r, err := c.run(ctx, request, hooks{OnCreated: caller.Created, OnSnapshot: func() { caller.Release(request) }})
	caller.Announce(ctx, r)
	caller.Refuse(err)
	return err
}
