package run

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/launch"
)

// SuperviseCommand is the hidden argument with which locum becomes a background run's supervisor.
const SuperviseCommand = "__supervise"

// report is one message from a supervisor to the process that started it.
type report struct {
	ID    string
	Error string
	Usage bool
}

// Start begins a run that outlives this process. It returns once the snapshot is taken, or the run is over.
// Ending ctx only stops the wait: if the run exists by then, it goes on and its result so far is returned.
func (c *Core) Start(ctx context.Context, req record.Request) (record.Result, error) {
	var err error
	if req.Dir, err = filepath.Abs(req.Dir); err != nil {
		return record.Result{}, err
	}
	reports, err := detach(SuperviseCommand, req)
	if err != nil {
		return record.Result{}, fmt.Errorf("start the run's supervisor: %w", err)
	}
	defer reports.Close()

	var first report
	if err := gob.NewDecoder(reports).Decode(&first); err != nil {
		return record.Result{}, fmt.Errorf("the run's supervisor ended before it recorded anything: %w", err)
	}
	if first.Usage {
		return record.Result{}, &UsageError{errors.New(first.Error)}
	}
	if first.Error != "" {
		return record.Result{}, errors.New(first.Error)
	}
	stop := context.AfterFunc(ctx, func() { _ = reports.Close() })
	defer stop()
	_, _ = io.Copy(io.Discard, reports) // any end of the pipe is the signal
	return c.load(context.WithoutCancel(ctx), first.ID)
}

// Supervise is the other end of Start. It reports the run's id on a pipe, and closes that once the snapshot is taken.
func (c *Core) Supervise(ctx context.Context) error {
	var req record.Request
	out, err := attach(&req)
	if err != nil {
		return err
	}
	// The starter may be gone, and the run goes on all the same.
	send := func(r report) { _ = gob.NewEncoder(out).Encode(r) }
	announced := 0
	_, err = c.supervise(ctx, req, &job{started: func(r record.Result) {
		switch announced++; announced {
		case 1:
			send(report{ID: r.ID})
		case 2:
			_ = out.Close()
		}
	}})
	if err != nil && announced == 0 {
		send(report{Error: err.Error(), Usage: IsUsage(err)})
	}
	return err
}

// detach starts locum with a hidden command, in a session of its own, and returns the pipe on which it answers request.
func detach(command string, request any) (*os.File, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// Unlike JSON, gob keeps bytes that are not UTF-8.
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(request); err != nil {
		return nil, err
	}
	// A caller's pipe or lock that the new process held would keep the caller waiting for the whole run.
	if err := launch.CloseAllOnExec(); err != nil {
		return nil, err
	}
	answers, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	// The request names its folder, and this process's own may be gone.
	cmd := exec.Command(self, command, "-C", "/")
	cmd.Stdin, cmd.ExtraFiles, cmd.SysProcAttr = &encoded, []*os.File{w}, &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(cmd.Start(), w.Close()); err != nil {
		return nil, errors.Join(err, answers.Close())
	}
	go func() { _ = cmd.Wait() }() // reaps it; how it ended is on disk
	return answers, nil
}

// attach is the other end of detach. It reads the request, and returns the pipe to answer on.
func attach(request any) (*os.File, error) {
	const pipe = 3
	syscall.CloseOnExec(pipe)
	if err := gob.NewDecoder(os.Stdin).Decode(request); err != nil {
		return nil, fmt.Errorf("read the request: %w", err)
	}
	return os.NewFile(pipe, "answers"), nil
}
