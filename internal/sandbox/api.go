// Package sandbox confines processes by one policy, with the strongest enforcer that works, and ends whole trees of them.
package sandbox

import (
	"context"
	"errors"
	"os"

	"github.com/locum/locum/internal/launch"
)

// Enforcer names a way to confine.
type Enforcer string

// The enforcers, strongest first.
const (
	Namespace Enforcer = "namespace"
	Landlock  Enforcer = "landlock"
	Seatbelt  Enforcer = "seatbelt"
	Off       Enforcer = "off"
)

// InsideVariable is set in the environment of every confined process.
const InsideVariable = "LOCUM_INSIDE"

// Main must be called first in main, and in the TestMain of tests that start processes.
// In a process that locum re-executed as a keeper, it does that job and never returns.
func Main() {}

// Inside reports whether this process runs under a locum keeper.
func Inside() bool { return false }

// Pick returns the wanted enforcer if it really works here, or with "" the strongest that does. It never picks Off by itself.
func Pick(want Enforcer) (Enforcer, error) { return "", errors.ErrUnsupported }

// Relocates reports whether processes see the workspace at its own path, not at the project's.
func (e Enforcer) Relocates() bool { return e != Namespace }

// Policy says what a process may touch.
type Policy struct {
	// Project is the live project, which is unreadable. Empty when there is none.
	// When it equals Workspace, the process reads the project itself, and ReadOnly is required.
	Project string
	// Workspace stands in for the project. Empty means a new empty folder.
	Workspace string
	// Sub is the working directory, relative to the workspace.
	Sub      string
	ReadOnly bool
	// Hide lists more unreadable paths, beside the usual credential folders.
	Hide []string
	// Read and Write are exceptions. They win over a hidden folder that holds them.
	Read, Write []string
	// Cache is a writable folder that keeps the toolchains' caches between runs. Empty means throw them away.
	Cache string
	// Env names variables to pass beyond the allowlist. A final * matches any ending.
	Env []string
	// Loopback gives each process a network of its own, where the enforcer can.
	Loopback bool
	// Hold are lock files that stay open until the last process has ended, even if locum is killed.
	Hold []*os.File
}

// Box is a launch.Launcher for one policy.
type Box struct{}

// New readies a box. Close it to remove its temporary files.
func New(e Enforcer, p Policy) (*Box, error) { return nil, errors.ErrUnsupported }

// Dir is the working directory, as processes see it.
func (b *Box) Dir() string { return "" }

// Rewrite replaces the project's path in s with the path at which processes see the workspace.
func (b *Box) Rewrite(s string) string { return s }

// Start starts a confined process under a keeper.
func (b *Box) Start(ctx context.Context, c launch.Command) (launch.Process, error) {
	return nil, errors.ErrUnsupported
}

// Explain returns, for each line of output that looks like this policy's denial, the narrow flag or setting that allows it.
func (b *Box) Explain(output string) []string { return nil }

// Close removes the box's temporary files.
func (b *Box) Close() error { return nil }
