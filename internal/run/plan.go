package run

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/scope"
	"github.com/locum/locum/internal/sandbox"
)

// The limits of a request.
const (
	TaskLimit = 16 << 20
)

// plan is a request that has been checked and completed from the settings. Making one starts and stores nothing.
type plan struct {
	site
	req   record.Request
	scope scope.Scope
	role  role.Role
	// engine is nil when the run only combines patches.
	engine engine.Engine
	// earlier is the run that this one continues.
	earlier *record.Result
	// parts are the requests of the runs that this one combines.
	parts []record.Request
}

func (c *Core) plan(ctx context.Context, req record.Request) (*plan, error) {
	if sandbox.Inside() {
		return nil, Usagef("a delegate cannot start locum runs of its own: do this task yourself")
	}
	p := &plan{req: req}
	if req.Continue != "" {
		if err := c.inherit(ctx, p); err != nil {
			return nil, err
		}
	}
	err := c.gather(ctx, p)
	if err != nil {
		return nil, err
	}
	if p.site, err = c.site(&p.req); err != nil {
		return nil, err
	}
	if err := c.nameRuns(ctx, p); err != nil {
		return nil, err
	}
	if p.scope, err = scope.Parse(p.project.Root, p.project.Sub, p.req.Scope); err != nil {
		return nil, &UsageError{err}
	}
	if len(p.req.Combine) == 0 {
		if err := c.castRole(p); err != nil {
			return nil, err
		}
		if err := c.chooseEngine(p); err != nil {
			return nil, err
		}
	}
	p.settings.Timeout = cmp.Or(config.Duration(p.req.Timeout), p.settings.Timeout)
	p.settings.Silence = cmp.Or(config.Duration(p.req.Silence), p.settings.Silence)
	p.settings.Checks.Timeout = cmp.Or(config.Duration(p.req.CheckTimeout), p.settings.Checks.Timeout)
	if !p.req.NoRepair {
		p.req.Repair = cmp.Or(p.req.Repair, *p.settings.Repair)
	}
	return p, cmp.Or(validate(p.req), c.checkOptions(p), c.preflightRole(ctx, p), p.validateImages(), p.validateBranch(ctx))
}

// Preflight says why a request could not start, if it could not. It starts and stores nothing.
func (c *Core) Preflight(ctx context.Context, req record.Request) error {
	p, err := c.plan(ctx, req)
	if err != nil || p.engine == nil {
		return err
	}
	if _, err := p.engine.Locate(engine.Options{Program: cmp.Or(req.Program, program(p.settings, p.engine)), Command: req.Command}); err != nil {
		return &UsageError{err}
	}
	return nil
}

func (c *Core) chooseEngine(p *plan) (err error) {
	req := &p.req
	if req.Command != "" {
		if req.Engine = cmp.Or(req.Engine, commandEngine); req.Engine != commandEngine {
			return Usagef("--command is a delegate by itself: leave out --engine %s", req.Engine)
		}
		p.settings.Model, p.settings.Effort = "", ""
	}
	p.settings.Choose(req.Engine, req.Model, req.Effort)
	if p.engine, err = c.engine(p.settings); err != nil {
		return err
	}
	scripted := p.engine.Name() == commandEngine
	switch {
	case scripted && req.FromModel:
		return Usagef("the command engine is only for the command line: choose an agent as the engine")
	case scripted && strings.TrimSpace(req.Command) == "":
		return Usagef("the command engine needs a shell line: give it with --command")
	case !scripted && p.earlier == nil && !p.role.Judges() && strings.TrimSpace(req.Task) == "":
		return Usagef("the task is empty: say what to do, as in locum run \"fix the failing test\"")
	}
	if strings.Contains(req.Program, "/") {
		req.Program = config.Expand(req.Dir, req.Program)
	}
	return nil
}

// options are the engine's, but for its conversation.
func (c *Core) options(s config.Settings, e engine.Engine) engine.Options {
	return engine.Options{
		Program: program(s, e),
		Model:   cmp.Or(s.Model, s.Engines[e.Name()].Model),
		Effort:  s.Effort,
		Cache:   filepath.Join(c.Paths.Cache, "engines", e.Name()),
	}
}

func (c *Core) checkOptions(p *plan) error {
	checker, ok := p.engine.(engine.OptionChecker)
	if !ok {
		return nil
	}
	o := c.options(p.settings, p.engine)
	o.Agent, o.AskPermission = p.req.Agent, p.req.AskPermission
	if err := checker.CheckOptions(o); err != nil {
		return &UsageError{err}
	}
	return nil
}

func validate(req record.Request) error {
	switch {
	case len(req.Task)+len(req.Context)+len(req.Instructions) > TaskLimit:
		return Usagef("the task is longer than the limit of %d MiB: put the bulk in a file of the project and name it", TaskLimit>>20)
	case req.NoCheck && len(req.Checks) > 0:
		return Usagef("--check and --no-check contradict each other: keep one")
	case slices.ContainsFunc(req.Checks, func(line string) bool { return strings.TrimSpace(line) == "" }):
		return Usagef("a check is empty, and would pass anything: give a shell line, or use --no-check")
	case req.Repair < 0 || req.Repair > config.RepairLimit:
		return Usagef("--repair takes 0 to %d, not %d", config.RepairLimit, req.Repair)
	case req.ReadOnly && (req.Apply || req.Branch):
		return Usagef("a read-only run has no patch to apply or to put on a branch: drop one of the flags")
	case req.Timeout < 0 || req.Silence < 0:
		return Usagef("a time limit cannot be negative")
	}
	if err := config.CheckNames(req.Model, req.Effort, req.Agent); err != nil {
		return &UsageError{err}
	}
	return nil
}

func (p *plan) validateImages() error {
	p.req.Images = slices.Clone(p.req.Images)
	for i, typed := range p.req.Images {
		p.req.Images[i] = config.Expand(p.req.Dir, typed)
		info, err := os.Stat(p.req.Images[i])
		switch {
		case err != nil:
			return Usagef("read the image: %w", err)
		case !info.Mode().IsRegular() || info.Size() > engine.ImageLimit:
			return Usagef("the image %s must be a file of at most %d MiB", typed, engine.ImageLimit>>20)
		}
	}
	return nil
}

// nameRuns turns the references in On and Combine into the ids of finished runs of this project.
func (c *Core) nameRuns(ctx context.Context, p *plan) error {
	for _, refs := range []*[]string{&p.req.On, &p.req.Combine} {
		var ids []string
		for _, ref := range *refs {
			if !c.Store.AppliedAndRemoved(ref).IsZero() {
				continue
			}
			r, err := c.GetHere(ctx, p.req.Dir, ref)
			if err != nil {
				return err
			}
			if err := HasPatch(r); err != nil {
				return &UsageError{err}
			}
			// A patch needs those that it builds on. Combined runs have brought theirs already.
			if refs == &p.req.On {
				ids = union(ids, c.Beneath(r.ID))
			}
			ids = union(ids, []string{r.ID})
		}
		*refs = ids
	}
	return nil
}

func now() time.Time { return time.Now().UTC() }
