package check

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/locum/locum/internal/check/results"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/caplog"
	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/text"
)

// maxLog bounds the output that is kept of one check.
const maxLog = 4 << 20

// RunOptions say where a check runs, and what is kept of it.
type RunOptions struct {
	// Tree is the real path of the workspace.
	Tree string
	// Log is the file that gets the output, capped.
	Log string
	// Timeout bounds the check. Zero means no bound.
	Timeout time.Duration
	// Reports are globs, relative to Tree, of the JUnit XML files that the check is said to write.
	Reports []string
	// Mask, if set, takes passwords out of all that is kept.
	Mask *strings.Replacer
}

// Run runs c in box, whose directory is the project's root. A command that runs out of time is a failed check.
// An error means that the check says nothing about the code: it could not be started, ctx ended, or the log failed.
// If ctx ended, the trial has the tests that were reported until then.
func Run(ctx context.Context, box *sandbox.Box, c Check, o RunOptions) (record.Trial, error) {
	trial := record.Trial{Check: record.Check{Command: c.Command, Reason: c.Reason, ChosenBy: c.ChosenBy, Log: o.Log}}
	in, out, err := box.Exchange()
	if err != nil {
		return trial, fmt.Errorf("prepare to gather test results: %w", err)
	}
	session, err := results.Begin(results.Options{Root: box.Root(), Tree: o.Tree, In: in, Out: out, Getenv: box.Getenv, Command: c.Command, Reports: o.Reports})
	if err != nil {
		return trial, err
	}
	command := c.command()
	command.Env = append(command.Env, session.Env()...)
	err = runCommand(ctx, box, command, session, o, &trial.Check)
	trial.Report = session.Finish()
	if o.Mask != nil {
		maskReport(trial.Report, o.Mask)
	}
	if err != nil {
		return trial, err
	}
	trial.Check.Excerpt, err = explain(trial)
	return trial, err
}

// runCommand runs command, writes its output to ran's log and to watcher, and notes in ran how it ended.
func runCommand(ctx context.Context, l launch.Launcher, command launch.Command, watcher io.Writer, o RunOptions, ran *record.Check) error {
	ran.Started = time.Now().UTC()
	log, err := openLog(ran.Log, o.Mask)
	if err != nil {
		return fmt.Errorf("keep the check's output: %w", err)
	}
	limited := ctx
	if o.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, o.Timeout)
		defer cancel()
	}

	output := io.MultiWriter(watcher, log)
	command.Stdout = output
	command.Stderr = output
	code, startErr := launch.Run(limited, l, command)
	ran.ExitCode = code
	ran.Ended = time.Now().UTC()
	ran.TimedOut = limited.Err() != nil && ctx.Err() == nil
	ran.Passed = startErr == nil && code == 0 && limited.Err() == nil
	if ran.TimedOut {
		fmt.Fprintf(log, "\nlocum: the check was stopped after %s\n", o.Timeout)
	}

	logErr := log.Close()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case startErr != nil && !ran.TimedOut:
		return fmt.Errorf("start the check %q: %w", text.Line(ran.Command, 80), startErr)
	case logErr != nil:
		return fmt.Errorf("keep the check's output: %w", logErr)
	}
	return nil
}

func openLog(path string, mask *strings.Replacer) (io.WriteCloser, error) {
	log, err := caplog.Create(path, maxLog)
	if err != nil {
		return nil, err
	}
	if mask == nil {
		return log, nil
	}
	return &maskedLog{log: log, mask: mask}, nil
}
