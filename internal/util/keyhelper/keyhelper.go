// Package keyhelper runs the commands from which a user's agents get their API keys, such as a password manager's.
package keyhelper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/locum/locum/internal/util/text"
)

// Command prints a key. It runs unconfined and with all of the user's variables, so it must come from their own settings.
type Command struct {
	// Setting says where the user wrote the command. Errors name that, since the command itself may hold a secret.
	Setting string
	Argv    []string
	// Env holds NAME=VALUE entries that add to the user's variables.
	Env []string
	// Dir is where it starts. By default that is a new, empty folder.
	Dir     string
	Timeout time.Duration
	// Lifetime is how long a key is used before the command runs again. Zero means until the key is refused.
	Lifetime time.Duration
}

// Shell returns the Argv for a shell line.
func Shell(line string) []string { return []string{"/bin/sh", "-c", "--", line} }

// Source hands out a command's key, and runs the command only when it must. It is safe for concurrent use.
type Source struct {
	Command Command

	mu      sync.Mutex
	key     string
	fetched time.Time
	failure error
}

// Key returns the current key. refused is one that the provider has just refused, or empty.
// A failure that leaves no key is final, so that an agent's retries do not ask the user for a password again and again.
func (s *Source) Key(ctx context.Context, refused string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure != nil {
		return "", s.failure
	}
	isUsable := s.key != "" && s.key != refused
	isOld := s.Command.Lifetime > 0 && time.Since(s.fetched) >= s.Command.Lifetime
	if isUsable && !isOld {
		return s.key, nil
	}

	key, err := s.Command.run(ctx)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err == nil:
		s.key = key
	case !isUsable:
		s.failure = fmt.Errorf("the command in %s gave no key: %w; see whether it works in your own shell, started in %s",
			s.Command.Setting, err, cmp.Or(s.Command.Dir, "an empty folder"))
		return "", s.failure
	}
	s.fetched = time.Now()
	return s.key, nil
}

// Failure returns the error that left the source without a key, if any. It waits for a command that is running.
func (s *Source) Failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failure
}

const (
	// maxOutput is how much of each stream is kept, in bytes. A key is shorter.
	maxOutput = 32 << 10
	// pipePatience bounds the wait for output that a daemon holds open, as the agent of a password manager may.
	pipePatience = time.Second
)

func (c Command) run(ctx context.Context) (string, error) {
	dir := c.Dir
	if dir == "" {
		empty, err := os.MkdirTemp("", "locum-key-")
		if err != nil {
			return "", fmt.Errorf("make a folder for it: %w", err)
		}
		defer os.RemoveAll(empty)
		dir = empty
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()

	var stdout, stderr head
	process := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	process.Dir = dir
	process.Env = append(process.Environ(), c.Env...)
	process.Stdout = &stdout
	process.Stderr = &stderr
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
	process.WaitDelay = pipePatience

	err := process.Run()
	switch said := text.Line(string(stderr.kept), 300); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return keyIn(stdout.kept)
	case ctx.Err() != nil:
		return "", fmt.Errorf("it did not end within %s", c.Timeout)
	case said != "":
		return "", fmt.Errorf("%w (%s)", err, said)
	default:
		return "", err
	}
}

// keyIn never quotes the output, which may hold the key among other text.
func keyIn(output []byte) (string, error) {
	key := strings.TrimSpace(string(output))
	isUnprintable := func(r rune) bool { return r < ' ' || r > '~' }
	switch {
	case key == "":
		return "", errors.New("it printed nothing")
	case len(output) == maxOutput, strings.ContainsFunc(key, isUnprintable):
		return "", errors.New("it must print the key alone, on one line")
	default:
		return key, nil
	}
}

// head keeps the start of a stream.
type head struct{ kept []byte }

func (h *head) Write(data []byte) (int, error) {
	room := maxOutput - len(h.kept)
	h.kept = append(h.kept, data[:min(room, len(data))]...)
	return len(data), nil
}
