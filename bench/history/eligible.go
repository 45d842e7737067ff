package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// checkTimeout ends a check that hangs, as a test for an endless loop does without its fix. That counts as a failure.
const checkTimeout = time.Minute

// plainShell runs a project's check outside locum, and remembers the outcome for each tree.
type plainShell struct {
	work  *clone
	check string
	cache string
}

// outcome is how a check ended.
type outcome struct {
	Passed bool   `json:"passed"`
	Output string `json:"output"`
}

// eligibleCommits returns the newest commits that change code and tests, and pass the check, as their parents do.
// It goes back until limit of them have tests that fail without their code.
func (s plainShell) eligibleCommits(ctx context.Context, limit int, progress io.Writer) ([]*change, error) {
	history, err := s.work.git("rev-list", "--parents", "--no-merges", "--min-parents=1", s.work.head)
	if err != nil {
		return nil, fmt.Errorf("list commits: %w", err)
	}
	var eligible []*change
	var candidates, failing int
	for line := range strings.Lines(history) {
		if failing == limit {
			break
		}
		id, parent, _ := strings.Cut(strings.TrimSpace(line), " ")
		c, err := s.work.split(id, parent)
		if err != nil {
			return nil, fmt.Errorf("split %s: %w", id, err)
		}
		if c == nil {
			continue
		}
		candidates++
		ok, err := s.try(ctx, c)
		if err != nil {
			return nil, fmt.Errorf("try %s: %w", id, err)
		}
		if ok {
			eligible = append(eligible, c)
		}
		if c.testsFail {
			failing++
		}
	}
	fmt.Fprintf(progress, "%s: of the newest %d commits that change code and tests, %d are eligible for C, and %d for A and B\n",
		s.work.name, candidates, len(eligible), failing)
	return eligible, nil
}

// try reports whether a commit is eligible. If it is, try also records how its tests do without its code.
func (s plainShell) try(ctx context.Context, c *change) (bool, error) {
	for _, commit := range []string{c.id, c.parent} {
		result, err := s.outcomeOn(ctx, commit)
		if err != nil || !result.Passed {
			return false, err
		}
	}
	result, err := s.outcomeOn(ctx, c.withTests)
	c.testsFail = !result.Passed
	c.failure = result.Output
	return true, err
}

func (s plainShell) outcomeOn(ctx context.Context, commit string) (outcome, error) {
	key := sha256.Sum256([]byte(commit + "\n" + s.check))
	file := filepath.Join(s.cache, s.work.name, fmt.Sprintf("%s-%x.json", commit[:12], key[:8]))

	var result outcome
	saved, err := os.ReadFile(file)
	if err == nil && json.Unmarshal(saved, &result) == nil {
		return result, nil
	}
	result, err = s.runCheck(ctx, commit)
	if err != nil {
		return outcome{}, fmt.Errorf("run the check: %w", err)
	}
	saved, err = json.Marshal(result)
	if err != nil {
		return outcome{}, fmt.Errorf("encode the outcome: %w", err)
	}
	err = os.MkdirAll(filepath.Dir(file), 0o755)
	if err != nil {
		return outcome{}, fmt.Errorf("make the cache: %w", err)
	}
	return result, os.WriteFile(file, saved, 0o644)
}

func (s plainShell) runCheck(ctx context.Context, commit string) (outcome, error) {
	err := s.work.checkOut(commit)
	if err != nil {
		return outcome{}, fmt.Errorf("prepare the tree: %w", err)
	}
	limited, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()

	command := exec.CommandContext(limited, "sh", "-c", s.check)
	command.Dir = s.work.dir
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	output, err := command.CombinedOutput()
	if ctx.Err() != nil {
		// An interrupted check says nothing about the commit, and must not be remembered.
		return outcome{}, ctx.Err()
	}
	if limited.Err() != nil {
		output = append(output, "\nThe check timed out.\n"...)
	}
	var failed *exec.ExitError
	if err != nil && !errors.As(err, &failed) {
		return outcome{}, fmt.Errorf("start the shell: %w", err)
	}
	return outcome{Passed: err == nil, Output: string(output)}, nil
}
