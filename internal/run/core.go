// Package run is locum's core: it takes a request through snapshot, delegate, capture, checks and apply.
// Every front calls it, and none decides anything itself.
package run

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/store"
	"github.com/locum/locum/internal/store/cache"
)

// Core runs requests. It keeps all its state on disk, so any number may work side by side. It is safe for concurrent use.
type Core struct {
	Paths config.Paths
	Store store.Store
	// Engines returns the engines that exist under some settings, in the order in which they are tried by default.
	Engines func(config.Settings) []engine.Engine
}

// New returns a core that keeps its files in paths.
func New(paths config.Paths, engines func(config.Settings) []engine.Engine) *Core {
	return &Core{Paths: paths, Store: store.Store{Dir: paths.Store}, Engines: engines}
}

// UsageError is bad usage or configuration, found before anything started.
type UsageError struct{ Err error }

func (e *UsageError) Error() string { return e.Err.Error() }
func (e *UsageError) Unwrap() error { return e.Err }

// Usagef returns a UsageError.
func Usagef(format string, args ...any) error { return &UsageError{fmt.Errorf(format, args...)} }

// IsUsage reports whether err is the caller's mistake.
func IsUsage(err error) bool {
	_, ok := errors.AsType[*UsageError](err)
	return ok || errors.Is(err, store.ErrNoRun)
}

// Settings returns the settings in force in dir. Outside any project they are the user's alone.
func (c *Core) Settings(dir string) (config.Settings, error) {
	project, _ := workspace.Find(dir) // no project is an empty root
	return c.settings(project.Root)
}

func (c *Core) settings(root string) (config.Settings, error) {
	s, err := config.Load(c.Paths, root)
	if err != nil {
		return s, &UsageError{err}
	}
	return s, nil
}

const (
	commandEngine = "command"
	// noEngine stands in the result of a run that only combines patches.
	noEngine = "none"
)

// engine returns the engine that the settings name, or else the first that is installed.
func (c *Core) engine(s config.Settings) (engine.Engine, error) {
	all := c.Engines(s)
	names := make([]string, len(all))
	for i, e := range all {
		names[i] = e.Name()
	}
	if s.Engine != "" {
		i := slices.Index(names, s.Engine)
		if i < 0 {
			return nil, Usagef("there is no engine %q: choose one of %s", s.Engine, strings.Join(names, ", "))
		}
		return all[i], nil
	}
	for _, e := range all {
		if _, err := e.Locate(engine.Options{Program: program(s, e)}); err == nil && e.Name() != commandEngine {
			return e, nil
		}
	}
	agents := slices.DeleteFunc(names, func(name string) bool { return name == commandEngine })
	return nil, Usagef("no coding agent is installed (looked for %s): \"locum doctor\" says how to get one, or give a shell line with --command",
		strings.Join(agents, ", "))
}

// program is the executable that the user configured for e, or "".
func program(s config.Settings, e engine.Engine) string {
	configured := s.Engines[e.Name()].Program
	if strings.Contains(configured, "/") {
		return homePath(configured)
	}
	return configured
}

// homePath resolves a path from the user's settings.
func homePath(path string) string { return config.Expand(config.Expand("/", "~"), path) }

func (c *Core) cache() cache.Cache { return cache.Cache{Dir: c.Paths.Cache, Store: c.Store} }

// trim enforces the size cap. A pool may keep a workspace for each run at work and as many queued.
func (c *Core) trim(s config.Settings) { c.cache().Trim(int64(s.DiskLimit), 2*s.MaxRuns) }
