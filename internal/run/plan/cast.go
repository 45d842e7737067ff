package plan

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/locum/locum/internal/check/godot"
	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/scope"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/usage"
)

// Casting says who does the work, and in which role. It is zero in a run without a delegate.
type Casting struct {
	// Role is zero in a run without one.
	Role   role.Role
	Engine engine.Engine
	// Options are the engine's, but for its conversation.
	Options engine.Options
	// ByDefault is true when nothing was chosen that is meant for one engine, so that any other would serve as well.
	ByDefault bool
}

// Roles returns the roles that can be used in a project. With a zero project they are the user's and the built-in ones.
func Roles(paths config.Paths, project workspace.Project) role.Library {
	return role.Library{Config: paths.Config, Root: project.Root, Sub: project.Sub}
}

// cast chooses the role, the engine and the model. The request wins over the role, and that over the settings.
func (p Planner) cast(asked Asked, within scope.Scope) (Casting, error) {
	request := asked.Request
	var c Casting
	var err error
	if request.Role != "" {
		c.Role, err = Roles(p.Paths, asked.Site.Project).Load(request.Role)
		if err != nil {
			return c, usage.Wrap(err)
		}
		if err := fitsRole(asked, within, c.Role); err != nil {
			return c, err
		}
	}

	settings := asked.Site.Settings
	settings.Choose(c.Role.Engine, c.Role.Model, c.Role.Effort)
	if request.Command != "" {
		if request.Engine != "" && request.Engine != record.CommandEngine {
			return c, usage.Errorf("--command is a delegate by itself: leave out --engine %s", request.Engine)
		}
		request.Engine = record.CommandEngine
		settings.Model = ""
		settings.Effort = ""
	}
	settings.Choose(request.Engine, request.Model, request.Effort)
	c.Engine, err = p.Agents.Choose(settings)
	if err != nil {
		return c, err
	}
	if err := fitsEngine(asked, c); err != nil {
		return c, err
	}

	// What is wrong with the role's own model is a setup error, which checkSetup reports.
	roleModel, _ := p.roleModel(asked.Site, c)
	c.Options = p.Agents.Options(settings, c.Engine)
	c.Options.Model = cmp.Or(request.Model, roleModel, c.Options.Model)
	c.Options.Program = cmp.Or(request.Program, c.Options.Program)
	c.Options.Command = request.Command
	c.Options.Agent = request.Agent
	c.Options.ProjectHooks = settings.Trust.GrantsHooks(c.Engine.Name()) && asked.Site.Dir() == asked.Site.Project.Root
	chosen := cmp.Or(settings.Engine, settings.Model, settings.Effort, request.Program, request.Agent)
	c.ByDefault = chosen == "" && !slices.Equal(request.Fallback, []string{record.NoEngine})
	c.Options.AskPermission = request.AskPermission
	c.Options.ReadOnly = request.ReadOnly || c.Role.Access == role.Read
	return c, nil
}

// fitsRole holds a request to its role's limits.
func fitsRole(asked Asked, within scope.Scope, r role.Role) error {
	request := asked.Request
	if earlier := asked.Earlier; earlier != nil && earlier.Role != r.Name && (earlier.Role != "" || !r.Delivers()) {
		return usage.Errorf("a continued run keeps its role: start a new one with --role %s, and point it at a patch with --on", r.Name)
	}
	if !r.Delivers() && (request.Writable || request.Apply || request.Branch) {
		return usage.Errorf("a %s delivers no patch, so it cannot be made to write, apply or branch: give the change to --role worker", r.Name)
	}
	for _, limit := range r.Scopes {
		if beyond := limit.Beyond(within); len(beyond) > 0 {
			return usage.Errorf("role %s may change only %s: a scope can narrow that, and %s is outside it", r.Name, text.List(limit, 10), text.List(beyond, 10))
		}
	}
	return nil
}

// fitsEngine refuses a request that gives its kind of delegate nothing to do.
func fitsEngine(asked Asked, c Casting) error {
	request := asked.Request
	isScript := scripted(c.Engine)
	switch {
	case isScript && request.FromModel:
		return usage.Errorf("the command engine is only for the command line: choose an agent as the engine")
	case isScript && strings.TrimSpace(request.Command) == "":
		return usage.Errorf("the command engine needs a shell line: give it with --command")
	case !isScript && asked.Earlier == nil && !c.Role.Judges() && strings.TrimSpace(request.Task) == "":
		return usage.Errorf("the task is empty: say what to do, as in locum run \"fix the failing test\"")
	}
	return nil
}

// roleModel returns the model that the role has on the chosen engine alone, or "".
func (p Planner) roleModel(site confine.Site, c Casting) (string, error) {
	if c.Role.Name == "" {
		return "", nil
	}
	return Roles(p.Paths, site.Project).ModelOn(c.Engine.Name(), c.Role)
}

// checkSetup says what keeps a role from working here, on the chosen engine.
func (p Planner) checkSetup(ctx context.Context, site confine.Site, c Casting) error {
	if c.Role.Name == "" {
		return nil
	}
	err := Roles(p.Paths, site.Project).Ready(c.Role)
	if err == nil {
		_, err = p.roleModel(site, c)
	}
	if err == nil {
		err = p.needGodot(ctx, site)
	}
	if err != nil {
		return usage.Errorf("setup error: %w", err)
	}
	return nil
}

// needGodot says why a Godot project cannot be run here. Any other project needs nothing.
func (p Planner) needGodot(ctx context.Context, site confine.Site) error {
	game, err := site.GodotProject()
	if errors.Is(err, godot.ErrNoProject) || site.Enforcer == "" {
		return nil
	}
	if err != nil {
		return err
	}
	_, _, err = p.TryGodot(ctx, site, game)
	return err
}

// CheckRole says what would keep a role from starting at a site, with the engine that it would get by default.
func (p Planner) CheckRole(ctx context.Context, site confine.Site, name string) error {
	r, err := Roles(p.Paths, site.Project).Load(name)
	if err != nil {
		return err
	}
	settings := site.Settings
	settings.Choose(r.Engine, r.Model, r.Effort)
	e, err := p.Agents.Choose(settings)
	if err != nil && r.Engine == "" {
		// With no agent installed, a role can still run on a command.
		settings.Engine = record.CommandEngine
		e, err = p.Agents.Choose(settings)
	}
	if err != nil {
		return err
	}
	return p.checkSetup(ctx, site, Casting{Role: r, Engine: e})
}
