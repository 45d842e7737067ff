package run

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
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
	terminal, err := openTerminal()
	if err != nil {
		return record.Result{}, err
	}
	defer terminal.Close()
	pipe, err := detach.Start(SuperviseCommand, request, terminal)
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

// Supervise is the other end of Start. It sends the run's id on a pipe, and closes that once the snapshot is taken.
func (c *Core) Supervise(ctx context.Context) error {
	var request record.Request
	pipe, err := detach.Attach(&request)
	if err != nil {
		return err
	}
	// The starter may be gone, and the run goes on all the same.
	send := func(r reply) { _ = gob.NewEncoder(pipe).Encode(r) }
	terminal := detach.File(0)
	// A run that ends before its starter has left is reported by that starter.
	var news *notifier
	r, err := c.run(ctx, request, hooks{
		OnCreated: func(id string) { send(reply{ID: id}) },
		OnSnapshot: func() {
			_ = pipe.Close()
			news = c.newNotifier(request, terminal)
		},
	})
	if news != nil {
		news.announce(context.WithoutCancel(ctx), r)
	}
	if err != nil && r.ID == "" {
		send(reply{Error: err.Error(), Usage: usage.Is(err)})
	}
	return err
}
