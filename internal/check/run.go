package check

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/locum/locum/internal/record"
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
}

// Run runs c through l, whose directory is the project's root. A command that runs out of time is a failed check.
// An error means that the check says nothing about the code: it could not be started, ctx ended, or the log failed.
// If ctx ended, the trial has the tests that were reported until then.
func Run(ctx context.Context, l launch.Launcher, c Check, o RunOptions) (record.Trial, error) {
	ran, err := runCommand(ctx, l, c, o.Log, o.Timeout)
	return record.Trial{Check: ran}, err
}

func runCommand(ctx context.Context, l launch.Launcher, c Check, log string, timeout time.Duration) (record.Check, error) {
	result := record.Check{Command: c.Command, Reason: c.Reason, ChosenBy: c.ChosenBy, Log: log, Started: time.Now().UTC()}
	out, err := caplog.Create(log, maxLog)
	if err != nil {
		return result, fmt.Errorf("keep the check's output: %w", err)
	}
	limited := ctx
	if timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}

	command := c.command()
	command.Stdout = out
	command.Stderr = out
	code, startErr := launch.Run(limited, l, command)
	result.ExitCode = code
	result.Ended = time.Now().UTC()
	result.TimedOut = limited.Err() != nil && ctx.Err() == nil
	result.Passed = startErr == nil && code == 0 && limited.Err() == nil
	if result.TimedOut {
		fmt.Fprintf(out, "\nlocum: the check was stopped after %s\n", timeout)
	}

	switch err := out.Close(); {
	case ctx.Err() != nil:
		return result, context.Cause(ctx)
	case startErr != nil && !result.TimedOut:
		return result, fmt.Errorf("start the check %q: %w", text.Line(c.Command, 80), startErr)
	case err != nil:
		return result, fmt.Errorf("keep the check's output: %w", err)
	case result.Passed:
		return result, nil
	}
	output, err := os.ReadFile(log)
	if err != nil {
		return result, fmt.Errorf("read the check's output: %w", err)
	}
	result.Excerpt = excerpt(string(output))
	return result, nil
}
