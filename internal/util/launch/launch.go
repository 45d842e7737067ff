// Package launch is the seam between those who need a process and the one who confines and ends it.
package launch

import (
	"context"
	"io"
)

// Launcher starts processes in one workspace, under one policy. It is safe for concurrent use.
type Launcher interface {
	// Dir is the working directory, as the process sees it.
	Dir() string
	// Start starts c. When ctx ends, the process and all its descendants get SIGTERM and, soon after, SIGKILL.
	Start(ctx context.Context, c Command) (Process, error)
}

// Command is a program to start. No shell reads it.
type Command struct {
	// Path is absolute, or a name to find on PATH.
	Path string
	Args []string
	// Env holds NAME=VALUE entries that add to, or replace, the launcher's environment.
	Env []string
	// Serves lists the ports of the loopback on which the process will listen, and that its starter wants to reach.
	Serves []int
	// A nil stream is the null device. An *os.File is handed over as it is.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Process is a started command.
type Process interface {
	// Wait returns once the process has ended, no descendant is left and all output is written.
	// It does not wait for Stdin to end. Death by a signal gives 128 plus its number.
	// The error is for a failure of the launcher itself. Call it once.
	Wait() (exitCode int, err error)
}

// Shell returns the command that runs a user's shell line.
func Shell(line string) Command {
	return Command{Path: "/bin/sh", Args: []string{"-c", "--", line}}
}

// Run starts c and waits for it.
func Run(ctx context.Context, l Launcher, c Command) (exitCode int, err error) {
	p, err := l.Start(ctx, c)
	if err != nil {
		return -1, err
	}
	return p.Wait()
}
