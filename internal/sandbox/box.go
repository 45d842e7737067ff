package sandbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/launch"
	"github.com/locum/locum/internal/sandbox/keeper"
)

// Box is a launch.Launcher for one policy.
type Box struct {
	policy Policy
	temp   string
	env    map[string]string
}

// New readies a box. Close it to remove its temporary files.
func New(e Enforcer, p Policy) (*Box, error) {
	if e != Off {
		return nil, errors.ErrUnsupported
	}
	temp, err := os.MkdirTemp("", "locum-")
	if err != nil {
		return nil, err
	}
	if p.Workspace == "" {
		p.Workspace = temp
	}
	b := &Box{policy: p, temp: temp, env: inherit(usualVariables, p.Env)}
	b.env["PWD"], b.env[InsideVariable] = b.Dir(), "1"
	return b, nil
}

// Dir is the working directory, as processes see it.
func (b *Box) Dir() string { return filepath.Join(b.policy.Workspace, b.policy.Sub) }

// Rewrite replaces the project's path in s with the path at which processes see the workspace.
func (b *Box) Rewrite(s string) string {
	if b.policy.Project == "" {
		return s
	}
	return strings.ReplaceAll(s, b.policy.Project, b.policy.Workspace)
}

// Start starts a confined process under a keeper.
func (b *Box) Start(ctx context.Context, c launch.Command) (launch.Process, error) {
	job := keeper.Job{Argv: append([]string{c.Path}, c.Args...), Env: environ(b.env, c.Env), Dir: b.Dir(), Litter: b.temp}
	return keeper.Start(ctx, job, keeper.Options{Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr, Hold: b.policy.Hold})
}

// Explain returns, for each line of output that looks like this policy's denial, the narrow flag or setting that allows it.
func (b *Box) Explain(output string) []string { return nil }

// Close removes the box's temporary files.
func (b *Box) Close() error { return keeper.RemoveAll(b.temp) }
