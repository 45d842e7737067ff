package run

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"sync/atomic"

	"github.com/locum/locum/internal/caplog"
	"github.com/locum/locum/internal/launch"
	"github.com/locum/locum/internal/store"
)

// outputLimit bounds each raw stream in a bundle. Past it, the start and the end are kept.
const outputLimit = 32 << 20

// rawOutput keeps all that a delegate's processes print, whatever the engine makes of it.
type rawOutput struct {
	stdout, stderr *caplog.Writer
	// heard is called for every write. It is set while no process runs.
	heard func()
	exit  atomic.Pointer[int]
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
	return &rawOutput{stdout: stdout, stderr: stderr}, nil
}

func (o *rawOutput) close() error { return errors.Join(o.stdout.Close(), o.stderr.Close()) }

// exitCode is that of the last process to end.
func (o *rawOutput) exitCode() *int { return o.exit.Load() }

func (o *rawOutput) tee(l launch.Launcher) launch.Launcher { return teeLauncher{l, o} }

type teeLauncher struct {
	launch.Launcher
	output *rawOutput
}

func (t teeLauncher) Start(ctx context.Context, c launch.Command) (launch.Process, error) {
	c.Stdout = teeWriter{t.output.stdout, c.Stdout, t.output.heard}
	c.Stderr = teeWriter{t.output.stderr, c.Stderr, t.output.heard}
	p, err := t.Launcher.Start(ctx, c)
	if err != nil {
		return nil, err
	}
	return teeProcess{p, t.output}, nil
}

type teeProcess struct {
	launch.Process
	output *rawOutput
}

func (p teeProcess) Wait() (int, error) {
	code, err := p.Process.Wait()
	if err == nil {
		p.output.exit.Store(&code)
	}
	return code, err
}

type teeWriter struct {
	log, engine io.Writer
	heard       func()
}

func (w teeWriter) Write(b []byte) (int, error) {
	w.heard()
	// A full disk shows when the log is closed; it must not break the agent's pipe.
	_, _ = w.log.Write(b)
	if w.engine == nil {
		return len(b), nil
	}
	return w.engine.Write(b)
}
