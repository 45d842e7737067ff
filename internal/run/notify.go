package run

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

const (
	// notifyTimeout bounds the user's notify command.
	notifyTimeout = time.Minute
	// notifyLog is the file in the store that has the output of the last notify command.
	notifyLog = "notify.log"
)

// notifier tells the user that a background run has ended, in the ways that their own settings ask for.
type notifier struct {
	// terminal is the one to ring, or nil.
	terminal *os.File
	command  string
	log      string
}

// openTerminal opens the terminal of this process, for a supervisor to ring. Without one, it opens the null device.
func openTerminal() (*os.File, error) {
	terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0)
	if err == nil {
		return terminal, nil
	}
	nowhere, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("open the null device: %w", err)
	}
	return nowhere, nil
}

// newNotifier returns the notifier for a request. It closes the terminal unless it is to be rung, since some programs
// wait for the last user of their terminal.
func (c *Core) newNotifier(request record.Request, terminal *os.File) *notifier {
	n := &notifier{log: filepath.Join(c.Paths.Store, notifyLog)}
	settings, err := c.Settings(request.Dir)
	// A hidden run only serves another command, which reports it.
	if err == nil && !request.Hidden {
		n.command = settings.Notify.Command
		if bell := settings.Notify.Bell; bell != nil && *bell {
			n.terminal = terminal
			return n
		}
	}
	_ = terminal.Close()
	return n
}

// announce comes after the run is sealed, so nothing that fails here can change it.
func (n *notifier) announce(ctx context.Context, r record.Result) {
	if n.terminal != nil {
		// The terminal may have been closed since.
		_, _ = n.terminal.WriteString("\a")
	}
	if n.command != "" {
		n.runCommand(ctx, r)
	}
}

// runCommand runs the user's line outside the project. The run reaches it only in variables and on stdin.
func (n *notifier) runCommand(ctx context.Context, r record.Result) {
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	// A result always encodes.
	result, _ := json.Marshal(r.Whole())
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", n.command)
	cmd.Dir = "/"
	cmd.Env = append(os.Environ(), notifyVariables(r)...)
	cmd.Stdin = bytes.NewReader(append(result, '\n'))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second

	log, err := os.OpenFile(n.log, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		// A full disk is all the more reason to tell the user.
		_ = cmd.Run()
		return
	}
	defer log.Close()
	cmd.Stdout = log
	cmd.Stderr = log
	if err := cmd.Run(); err != nil {
		fmt.Fprintf(log, "locum: the notify command for run %s failed: %v\n", r.ID, err)
	}
}

// notifyVariables describe a run, each on one inert line.
func notifyVariables(r record.Result) []string {
	summary := fmt.Sprintf("run %s: %s", text.Name(r.Called()), r.Status)
	if r.Verified {
		summary += ", verified"
	} else if r.Status == record.PatchReady {
		summary += ", unverified"
	}
	return []string{
		"LOCUM_RUN_ID=" + r.ID,
		"LOCUM_RUN_NAME=" + text.Name(r.Called()),
		"LOCUM_RUN_STATUS=" + string(r.Status),
		"LOCUM_RUN_SUMMARY=" + summary,
		"LOCUM_RUN_TASK=" + text.Line(r.Title, 200),
	}
}
