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

// maxLog bounds the output that is kept of one check.
const maxLog = 4 << 20

// Run runs c through l, whose directory is the project's root, and keeps its output, capped, in the file log.
// A command that runs out of time is a failed check, and a timeout of zero means none.
// An error means that the check says nothing about the code: it could not be started, ctx ended, or the log failed.
func Run(ctx context.Context, l launch.Launcher, c Check, log string, timeout time.Duration) (record.Check, error) {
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

// command is the process that runs c from the project's root.
func (c Check) command() launch.Command {
	line := c.Command
	if dir := path.Clean(c.Dir); dir != "." {
		line = "cd " + text.ShellWord("./"+dir) + " || exit\n" + line
	}
	command := launch.Shell(line)
	// CI keeps test runners out of watch mode, and package managers from asking questions.
	command.Env = []string{"CI=true"}
	return command
}
