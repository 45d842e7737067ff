package run

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"sync/atomic"

	"github.com/locum/locum/internal/caplog"
	"github.com/locum/locum/internal/launch"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/store"
)

// outputLimit bounds each raw stream in a bundle. Past it, the start and the end are kept.
const outputLimit = 32 << 20

// rawOutput keeps all that a delegate's processes print, whatever the engine makes of it.
type rawOutput struct {
	stdout, stderr *caplog.Writer
	// heard is called for every write. It is set while no process runs.
	heard func()
	// last is the latest process to end.
	last   atomic.Pointer[record.Launch]
	bundle string
}

func openRawOutput(bundle string) (*rawOutput, error) {
	stdout, err := caplog.Create(filepath.Join(bundle, store.StdoutFile), outputLimit)
	if err != nil {
		return nil, err
	}
	stderr, err := caplog.Create(filepath.Join(bundle, store.StderrFile), outputLimit)
	if err != nil {
		return nil, errors.Join(err, stdout.Close())
	}
	return &rawOutput{stdout: stdout, stderr: stderr, bundle: bundle}, nil
}

func (o *rawOutput) close() error {
	err := errors.Join(o.stdout.Close(), o.stderr.Close())
	if last := o.last.Load(); last != nil {
		err = errors.Join(err, store.SaveLaunch(o.bundle, *last))
	}
	return err
}

// exitCode is that of the last process to end.
func (o *rawOutput) exitCode() *int {
	if last := o.last.Load(); last != nil {
		return &last.ExitCode
	}
	return nil
}

// tee also keeps these keys from both the logs and the engine.
func (o *rawOutput) tee(l launch.Launcher, keys [][]byte) launch.Launcher {
	return teeLauncher{l, o, keys}
}

type teeLauncher struct {
	launch.Launcher
	output *rawOutput
	keys   [][]byte
}

func (t teeLauncher) Start(ctx context.Context, c launch.Command) (launch.Process, error) {
	l := &record.Launch{Argv: append([]string{c.Path}, c.Args...), Dir: t.Dir(), Started: now()}
	stdout := &mask{to: teeWriter{t.output.stdout, c.Stdout, t.output.heard, &l.StdoutBytes}, keys: t.keys}
	stderr := &mask{to: teeWriter{t.output.stderr, c.Stderr, t.output.heard, &l.StderrBytes}, keys: t.keys}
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
	output  *rawOutput
	launch  *record.Launch
	stopped func() error

	stdout, stderr *mask
}

func (p teeProcess) Wait() (int, error) {
	code, err := p.Process.Wait()
	p.stdout.flush()
	p.stderr.flush()
	if err == nil {
		p.launch.ExitCode, p.launch.Stopped, p.launch.Ended = code, p.stopped() != nil, now()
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
