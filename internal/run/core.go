// Package run is locum's core. It takes a request through one pipeline, which pipeline.go shows whole, and supervises
// the run while that lasts. Every front calls it, and none decides anything itself.
package run

import (
	"context"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run/agents"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/run/plan"
	"github.com/locum/locum/internal/util/usage"
)

// Core runs requests. It keeps all its state on disk, so any number may work side by side. It is safe for concurrent use.
type Core struct {
	Paths   config.Paths
	Ledger  *ledger.Ledger
	Agents  agents.Registry
	Planner plan.Planner
}

// New returns a core that keeps its files in paths.
// The function returns the engines that exist under some settings, in the order in which they are tried by default.
func New(paths config.Paths, engines func(config.Settings) []engine.Engine) *Core {
	runs := ledger.New(paths)
	registry := agents.Registry{Paths: paths, Cache: runs.Cache, Engines: engines}
	runs.Tidy = registry.Tidy
	return &Core{Paths: paths, Ledger: runs, Agents: registry, Planner: plan.Planner{Paths: paths, Ledger: runs, Agents: registry}}
}

// Run supervises a run in this process, until it is over. Ending ctx cancels it. watch may be nil.
// Once a run exists, its failures are in the result: an error means that nothing started, or that nothing could be recorded.
func (c *Core) Run(ctx context.Context, request record.Request, watch record.Watcher) (record.Result, error) {
	return c.run(ctx, request, hooks{OnEvent: watch})
}

// Check runs checks on the project as it is now, plus the patches of the runs in request.Combine.
// Unless the request names checks, they are all those that the runs would get one by one.
func (c *Core) Check(ctx context.Context, request record.Request, watch record.Watcher) (record.Result, error) {
	request.Hidden = true
	return c.Run(ctx, request, watch)
}

// Settings returns the settings in force in dir. Outside any project they are the user's alone.
func (c *Core) Settings(dir string) (config.Settings, error) {
	project, _ := workspace.Find(dir)
	settings, err := config.Load(c.Paths, project.Root)
	return settings, usage.Wrap(err)
}

// Roles returns the roles that can be used in dir. Outside any project they are the user's and the built-in ones.
func (c *Core) Roles(dir string) role.Library {
	project, _ := workspace.Find(dir)
	return plan.Roles(c.Paths, project)
}
