// Package git is the one place that runs git.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/commandlog"
	"github.com/locum/locum/internal/util/text"
)

// Command is one call of git.
type Command struct {
	Dir  string
	Args []string
	// Env adds NAME=VALUE entries to the user's environment.
	Env    []string
	Stdin  io.Reader
	Stdout io.Writer
}

// Error is a git that ran and failed.
type Error struct {
	Args     []string
	ExitCode int
	Stderr   string
}

func (e *Error) Error() string {
	return fmt.Sprintf("git %s: exit %d: %s", text.Line(strings.Join(e.Args, " "), 80), e.ExitCode, e.Stderr)
}

// repoVariables would point git at another repository, as they do when locum is called from a hook.
var repoVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_PREFIX", "GIT_NAMESPACE",
}

// Run runs git. It takes no optional lock, never prompts or fetches, and starts no file system monitor.
func (c Command) Run(ctx context.Context) error {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, c.Args...)...)
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(repoVariables, name)
	})
	fixed := []string{"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1", "LC_ALL=C"}
	cmd.Env = slices.Concat(inherited, fixed, c.Env)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Dir, c.Stdin, c.Stdout, &stderr
	logEnd := commandlog.Start(ctx, cmd.Args, cmd.Env)
	err := cmd.Run()
	logEnd(cmd.ProcessState.ExitCode())
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return &Error{Args: c.Args, ExitCode: exit.ExitCode(), Stderr: text.Clip(strings.TrimSpace(stderr.String()), 2000)}
	}
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("git is not installed: locum needs it on PATH")
	}
	return err
}

// Output runs git and returns what it printed.
func (c Command) Output(ctx context.Context) ([]byte, error) {
	var out bytes.Buffer
	c.Stdout = &out
	err := c.Run(ctx)
	return out.Bytes(), err
}

// Line runs git in dir and returns its output without the final line end.
func Line(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := Command{Dir: dir, Args: args}.Output(ctx)
	return strings.TrimSuffix(string(out), "\n"), err
}
