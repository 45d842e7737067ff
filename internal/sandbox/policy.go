package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/locum/locum/internal/sandbox/egress"
	"github.com/locum/locum/internal/sandbox/limits"
	"github.com/locum/locum/internal/util/dirs"
)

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
	// PassCache is set when Cache serves one pass of the checks. It is an empty folder, at which processes see Cache
	// where the enforcer can mount it, because compilers reuse their work only at the same path.
	PassCache string
	// Env names variables to pass beyond the allowlist. A final * matches any ending.
	Env []string
	// Set gives variables a value. Unlike the user's own, it makes nothing that it names readable.
	Set map[string]string
	// Programs can be run wherever they are, outside the project.
	Programs []string
	// Self puts this executable first on PATH, as locum.
	Self bool
	// Loopback gives each process a network of its own, where the enforcer can.
	Loopback bool
	// HostPorts are the TCP ports of the host's loopback that such a network still reaches, under the same numbers.
	HostPorts []int
	// Hosts are what such a network reaches besides: services on the host's loopback directly, and the rest through a proxy.
	Hosts egress.List
	// LeavesPortsFree ends a command with an error if it asks for a certain port of the host's. A loopback of its own has none of those.
	LeavesPortsFree bool
	// LowPriority makes processes give way to all others.
	LowPriority bool
	// Caps bound each command, and Meter, if set, adds up what they use.
	Caps  limits.Caps
	Meter *limits.Meter
	// Hold are lock files that stay open until the last process has ended, even if locum is killed.
	Hold []*os.File
}

// settle returns p with real paths for its folders, or says why it cannot be enforced.
func (p Policy) settle() (Policy, error) {
	for _, path := range []*string{&p.Project, &p.Workspace, &p.Cache, &p.PassCache} {
		if *path != "" {
			*path = dirs.Real(absolute(*path))
		}
	}
	if p.Project != "" && p.Project == p.Workspace && !p.ReadOnly {
		return p, errors.New("the live project can only be opened read-only")
	}
	if slices.ContainsFunc(scratchDirs(), func(dir string) bool { return dirs.Within(p.Project, dir) }) {
		return p, fmt.Errorf("%s holds every program's temporary files, so it cannot be a project: use a folder inside it", p.Project)
	}
	if p.Sub != "" && !filepath.IsLocal(p.Sub) {
		return p, fmt.Errorf("the working directory %q is outside the workspace", p.Sub)
	}
	if dirs.Within(p.Project, p.Cache) || p.Workspace != p.Project && dirs.Within(p.Project, p.Workspace) {
		return p, fmt.Errorf("locum's own folders are inside the project %s: set LOCUM_HOME to a folder outside it", p.Project)
	}
	p.Read, p.Write = absolutes(p.Read), absolutes(p.Write)
	for _, path := range p.Write {
		switch resolved := dirs.Real(path); {
		case resolved == "/":
			return p, errors.New("cannot allow writing to /: name a narrower path, or set LOCUM_SANDBOX=off")
		case dirs.Within(p.Project, resolved):
			return p, fmt.Errorf("cannot allow writing to %s: it is in the live project, which only `locum apply` changes", path)
		}
	}
	return p, nil
}

// cacheRoot returns the path at which processes see Cache.
func (p Policy) cacheRoot(e Enforcer) string {
	if p.PassCache == "" || e.Relocates() {
		return p.Cache
	}
	return p.PassCache
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return filepath.Join("/", path)
}

func absolutes(paths []string) []string {
	var list []string
	for _, path := range paths {
		if path != "" {
			list = append(list, absolute(path))
		}
	}
	return list
}
