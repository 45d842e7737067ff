package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run/prompt"
	"github.com/locum/locum/internal/util/text"
)

// Roles returns the roles that can be used in dir.
func (c *Core) Roles(dir string) role.Library {
	project, _ := workspace.Find(dir) // no project is an empty root
	return c.roles(project)
}

func (c *Core) roles(p workspace.Project) role.Library {
	return role.Library{Config: c.Paths.Config, Root: p.Root, Sub: p.Sub}
}

// castRole loads the request's role, and holds the request to its limits.
func (c *Core) castRole(p *plan) (err error) {
	req := &p.req
	if req.Role == "" {
		return nil
	}
	if p.role, err = c.roles(p.project).Load(req.Role); err != nil {
		return &UsageError{err}
	}
	r := p.role
	req.Role, req.ReadOnly = r.Name, req.ReadOnly || r.Access == role.Read
	switch {
	case p.earlier != nil && p.earlier.Role != r.Name && (p.earlier.Role != "" || !r.Delivers()):
		return Usagef("a continued run keeps its role: start a new one with --role %s, and point it at a patch with --on", r.Name)
	case !r.Delivers() && (req.Writable || req.Apply || req.Branch):
		return Usagef("a %s delivers no patch, so it cannot be made to write, apply or branch: give the change to --role worker", r.Name)
	}
	for _, limit := range r.Scopes {
		if beyond := limit.Beyond(p.scope); len(beyond) > 0 {
			return Usagef("role %s may change only %s: a scope can narrow that, and %s is outside it", r.Name, text.List(limit, 10), text.List(beyond, 10))
		}
	}
	p.settings.Choose(r.Engine, r.Model, r.Effort)
	return nil
}

// preflightRole says what keeps the role from working here, on the chosen engine. Doctor asks it too.
// It also settles the model that the role has on that engine.
func (c *Core) preflightRole(ctx context.Context, p *plan) error {
	if p.role.Name == "" || p.engine == nil {
		return nil
	}
	library := c.roles(p.project)
	model, err := library.ModelOn(p.engine.Name(), p.role)
	p.settings.Model = cmp.Or(p.req.Model, model, p.settings.Model)
	// One line for each kind of need.
	if err := cmp.Or(
		library.Ready(p.role),
		err,
		c.needGodot(ctx, p.site),
	); err != nil {
		return Usagef("setup error: %w", err)
	}
	return nil
}

// diagnoseRoles gives a line to the roles that are ready, and one to each reason why others are not.
func (c *Core) diagnoseRoles(ctx context.Context, s site) []Diagnosis {
	var found []Diagnosis
	var ready []string
	for _, name := range c.roles(s.project).Names() {
		p := &plan{site: s, req: record.Request{Role: name}}
		err := c.castRole(p)
		if err == nil {
			// With no agent installed, which has its own line, a role can still run on a command.
			if p.engine, err = c.engine(p.settings); err != nil && p.role.Engine == "" {
				p.settings.Engine = commandEngine
				p.engine, err = c.engine(p.settings)
			}
		}
		if err = cmp.Or(err, c.preflightRole(ctx, p)); err == nil {
			ready = append(ready, name)
		} else if i := slices.IndexFunc(found, func(d Diagnosis) bool { return d.Remedy == err.Error() }); i >= 0 {
			found[i].Detail += ", " + name
		} else {
			found = append(found, Diagnosis{"roles", Broken, "cannot run: " + name, err.Error()})
		}
	}
	if len(ready) > 0 {
		found = slices.Insert(found, 0, Diagnosis{Name: "roles", State: Fine, Detail: strings.Join(ready, ", ")})
	}
	return found
}

// briefRole adds the role's instructions to a brief, and for a judge the work to be judged.
func (j *job) briefRole(ctx context.Context, brief *prompt.Brief) error {
	r := j.role
	if r.Name == "" {
		return nil
	}
	if lost := role.Missing(j.copy.Tree, r.Requires); len(lost) > 0 {
		return fmt.Errorf("setup error: role %s requires %s, which git ignores, so no delegate sees it: bring it in with --include", r.Name, text.List(lost, 10))
	}
	parts := []string{"Your role is: " + r.Name + ".", r.Instructions, brief.Instructions}
	for _, limit := range r.Scopes {
		if len(brief.Scope) == 0 {
			brief.Scope = limit
		} else {
			parts = append(parts, "Whatever else is allowed below, change nothing outside: "+strings.Join(limit, ", "))
		}
	}
	brief.Instructions = strings.Join(slices.DeleteFunc(append(parts, r.Verdict.Form()), func(s string) bool { return s == "" }), "\n\n")
	brief.ReadOnly = brief.ReadOnly || !r.Delivers()
	if r.Judges() {
		return j.showSubject(ctx, brief)
	}
	return nil
}

// discard stands in for capture when a role may build and run, but delivers nothing.
func (j *job) discard(ctx context.Context) error {
	j.patch = &patch.Patch{}
	changed, err := j.peek(ctx)
	if err != nil {
		return fmt.Errorf("see what the %s changed: %w", j.role.Name, err)
	}
	slices.Sort(j.agent.judged)
	var edited []string
	for _, change := range changed.Changes {
		if _, judged := slices.BinarySearch(j.agent.judged, change.Path); judged {
			j.agent.altered = append(j.agent.altered, change.Path)
		} else if change.Old != nil {
			edited = append(edited, change.Path)
		}
	}
	if len(edited) > 0 {
		j.result.Warn(fmt.Sprintf("the %s changed %s in its copy, so its own results may not hold for the real files; those edits were thrown away", j.role.Name, text.List(edited, 5)))
	}
	return nil
}

// outside returns the changed paths that the request's scope or the role's does not allow.
func (j *job) outside() []string {
	paths := j.scope.Outside(j.result.ChangedPaths)
	for _, limit := range j.role.Scopes {
		paths = append(paths, limit.Outside(j.result.ChangedPaths)...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// hearVerdict lets the role's report fail a run that has been judged. No report makes a failed run pass.
func (j *job) hearVerdict() {
	kind, r := j.role.Verdict, &j.result
	if kind == "" || kind == role.NoKind {
		return
	}
	report := kind.Read(r.Answer, j.agent.sent)
	r.Verdict, r.Findings = report.Verdict, report.Findings
	for i, f := range r.Findings {
		for _, root := range []string{j.project.Root, j.copy.Tree} {
			f.File = strings.TrimPrefix(f.File, root+"/")
		}
		r.Findings[i] = f
	}
	// A worker's pass comes from its checks, and a script says that it is done by exiting with 0.
	implied := kind == role.DoneKind && (r.Verified || r.Engine == commandEngine)
	switch against := report.Against(); {
	case against != "" && (r.Status.Passed() || (r.Status == record.ChecksFailed && j.role.Judges())):
		r.Fail(record.Rejected, "the "+j.role.Name+" "+against)
	case !r.Status.Passed():
	case len(j.agent.altered) > 0:
		r.OutOfScope = j.agent.altered
		r.Fail(record.OutOfScope, "the "+j.role.Name+" changed the work that it was to judge, so its verdict is of something else: "+text.List(r.OutOfScope, 5))
	case report.Verdict == role.Unclear:
		r.Fail(record.NoOutput, "the "+j.role.Name+"'s verdict is unclear, which is not a pass: continue the run to ask for a plain one")
	case report.Verdict == "" && kind == role.PlanKind:
		r.Fail(record.NoOutput, "the "+j.role.Name+" gave no plan: its answer has no YAML block with a list of tasks")
	case report.Verdict == "" && !implied:
		r.Fail(record.NoOutput, "the "+j.role.Name+" gave no verdict, which is not a pass: its answer needs a line that starts with \"VERDICT:\"")
	}
}
