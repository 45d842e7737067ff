package check

import (
	"context"
	"fmt"
	"os"
	"path"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/caplog"
	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/text"
)

const (
	maxLog = 4 << 20
	// cannotRun is the shell's exit code for a command that is not there.
	cannotRun = 127
)

// Run runs c through l, whose directory is the project's root, and keeps its output, capped, in the file log.
// A command that cannot run, or runs out of time, is a failed check. The error is for ctx and for the log.
// A timeout of zero means none.
func Run(ctx context.Context, l launch.Launcher, c Check, log string, timeout time.Duration) (record.Check, error) {
	result := record.Check{Command: c.Command, Reason: c.Reason, Log: log, Started: time.Now().UTC()}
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

	line := c.Command
	if dir := path.Clean(c.Dir); dir != "." {
		line = "cd " + text.ShellWord("./"+dir) + " || exit\n" + line
	}
	command := launch.Shell(line)
	// CI keeps test runners out of watch mode, and package managers from asking questions.
	command.Env, command.Stdout, command.Stderr = []string{"CI=true"}, out, out
	result.ExitCode, err = launch.Run(limited, l, command)
	result.Ended = time.Now().UTC()
	result.TimedOut = limited.Err() != nil && ctx.Err() == nil
	result.Passed = err == nil && result.ExitCode == 0 && limited.Err() == nil
	if result.TimedOut {
		fmt.Fprintf(out, "\nlocum: the check was stopped after %s\n", timeout)
	} else if err != nil {
		result.ExitCode = cannotRun
		fmt.Fprintf(out, "\nlocum: the check could not run: %v\n", err)
	}

	if err := out.Close(); err != nil {
		return result, fmt.Errorf("keep the check's output: %w", err)
	}
	if ctx.Err() != nil {
		return result, context.Cause(ctx)
	}
	if result.Passed {
		return result, nil
	}
	output, err := os.ReadFile(log)
	result.Excerpt = excerpt(string(output))
	return result, err
}
