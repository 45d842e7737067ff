// Package tap records a delegate's processes and all that they print, whatever the engine makes of it.
package tap

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/store"
	"github.com/locum/locum/internal/util/caplog"
	"github.com/locum/locum/internal/util/launch"
)

// outputLimit bounds each raw stream in a bundle. Past it, the start and the end are kept.
const outputLimit = 32 << 20

// Tap writes the raw output of one run into its bundle.
type Tap struct {
	stdout, stderr *caplog.Writer
	// last is the latest process to end.
	last   atomic.Pointer[record.Launch]
	bundle string
}

// Open starts the logs in a bundle.
func Open(bundle string) (*Tap, error) {
	stdout, err := caplog.Create(filepath.Join(bundle, record.StdoutFile), outputLimit)
	if err != nil {
		return nil, err
	}
	stderr, err := caplog.Create(filepath.Join(bundle, record.StderrFile), outputLimit)
	if err != nil {
		return nil, errors.Join(err, stdout.Close())
	}
	return &Tap{stdout: stdout, stderr: stderr, bundle: bundle}, nil
}

// Close ends the logs, and records the last launch.
func (o *Tap) Close() error {
	err := errors.Join(o.stdout.Close(), o.stderr.Close())
	if last := o.last.Load(); last != nil {
		err = errors.Join(err, store.SaveLaunch(o.bundle, *last))
	}
	return err
}

// Last returns the latest process to have ended, or nil if none has.
func (o *Tap) Last() *record.Launch { return o.last.Load() }

// Wrap returns a launcher whose processes are recorded. It calls heard for every write, and keeps the keys
// among the variables that env names from both the logs and the engine.
func (o *Tap) Wrap(l launch.Launcher, env []string, heard func()) launch.Launcher {
	return teeLauncher{l, o, keysIn(env), heard}
}

type teeLauncher struct {
	launch.Launcher
	output *Tap
	keys   [][]byte
	heard  func()
}

func (t teeLauncher) Start(ctx context.Context, c launch.Command) (launch.Process, error) {
	l := &record.Launch{Argv: append([]string{c.Path}, c.Args...), Dir: t.Dir(), Started: time.Now().UTC()}
	stdout := &mask{to: teeWriter{t.output.stdout, c.Stdout, t.heard, &l.StdoutBytes}, keys: t.keys}
	stderr := &mask{to: teeWriter{t.output.stderr, c.Stderr, t.heard, &l.StderrBytes}, keys: t.keys}
	c.Stdout, c.Stderr = stdout, stderr
	p, err := t.Launcher.Start(ctx, c)
	if err != nil {
		return nil, err
	}
	if known, ok := p.(interface{ PID() int }); ok {
		l.PID = known.PID()
	}
	return teeProcess{p, t.output, l, ctx.Err, stdout, stderr}, nil
}

type teeProcess struct {
	launch.Process
	output  *Tap
	launch  *record.Launch
	stopped func() error

	stdout, stderr *mask
}

func (p teeProcess) Wait() (int, error) {
	code, err := p.Process.Wait()
	p.stdout.flush()
	p.stderr.flush()
	if err == nil {
		p.launch.ExitCode, p.launch.Stopped, p.launch.Ended = code, p.stopped() != nil, time.Now().UTC()
		p.output.last.Store(p.launch)
	}
	return code, err
}

type teeWriter struct {
	log, engine io.Writer
	heard       func()
	count       *int64
}

func (w teeWriter) Write(b []byte) (int, error) {
	w.heard()
	*w.count += int64(len(b))
	// A full disk shows when the log is closed; it must not break the agent's pipe.
	_, _ = w.log.Write(b)
	if w.engine == nil || len(b) == 0 {
		return len(b), nil
	}
	return w.engine.Write(b)
}
