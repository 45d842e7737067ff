package sandbox

import "os"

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
