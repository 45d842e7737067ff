package run

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/scope"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/util/dirs"
)

// inherit completes a continuing request from the one that it continues. What the new one says wins.
func (c *Core) inherit(ctx context.Context, p *plan) error {
	earlier, err := c.Get(ctx, p.req.Dir, p.req.Continue)
	if err != nil {
		return err
	}
	old, err := c.Store.Request(earlier.ID)
	if err != nil {
		return err
	}
	req := &p.req
	p.earlier, req.Continue = &earlier, earlier.ID
	if req.Command != "" {
		req.Engine = cmp.Or(req.Engine, commandEngine)
	}
	if len(old.Combine) == 0 && strings.ToLower(cmp.Or(req.Engine, earlier.Engine)) == earlier.Engine {
		req.Engine, req.Command, req.Program = earlier.Engine, cmp.Or(req.Command, old.Command), cmp.Or(req.Program, old.Program)
		req.Agent = cmp.Or(req.Agent, old.Agent)
		if req.Model == "" {
			req.Model, req.Effort = old.Model, cmp.Or(req.Effort, old.Effort)
		}
	}
	if err := moveTo(req, earlier); err != nil {
		return err
	}
	req.On, req.Role = union(old.On, req.On), cmp.Or(req.Role, old.Role)
	req.Instructions = cmp.Or(req.Instructions, old.Instructions)
	if !req.Writable {
		req.ReadOnly = req.ReadOnly || old.ReadOnly
	}
	req.AskPermission = req.AskPermission || old.AskPermission
	if len(req.Checks) == 0 && !req.NoCheck {
		c.inheritChecks(req)
	}
	if len(req.Scope) == 0 {
		req.Scope = old.Scope
	}
	if !req.FromModel {
		inheritExceptions(req, old)
	}
	// A limit that stopped the earlier run would only stop this one too.
	if earlier.Status != record.Timeout && earlier.Status != record.NoOutput {
		req.Timeout, req.Silence = cmp.Or(req.Timeout, old.Timeout), cmp.Or(req.Silence, old.Silence)
	}
	return nil
}

// inheritChecks keeps a question from failing on the checks of the work that it asks about, and from making that work lose them.
func (c *Core) inheritChecks(req *record.Request) {
	for _, r := range c.history(req.Continue) {
		old, _ := c.Store.Request(r.ID) // a damaged one stops the run when its task is read
		if req.ReadOnly && !old.ReadOnly {
			return
		}
		req.Checks, req.NoCheck, req.Advisory = old.Checks, old.NoCheck, old.Advisory
		if old.ReadOnly == req.ReadOnly {
			return
		}
	}
}

// inheritExceptions adds old's exceptions to req. One for a path that has gone since is dropped, as no flag could drop it.
func inheritExceptions(req *record.Request, old record.Request) {
	standing := func(paths []string) []string {
		return slices.DeleteFunc(anchored(old.Dir, paths), missing)
	}
	req.Include, req.Env = union(standing(old.Include), req.Include), union(old.Env, req.Env)
	req.AllowRead, req.AllowWrite = union(standing(old.AllowRead), req.AllowRead), union(standing(old.AllowWrite), req.AllowWrite)
}

// missing reports whether a path that is no glob names nothing.
func missing(name string) bool {
	if _, err := os.Stat(name); err == nil {
		return false
	}
	return !strings.ContainsAny(name, "*?[{")
}

// moveTo has req work in r's folder, while its own paths keep the meaning that they had where they were typed.
func moveTo(req *record.Request, r record.Result) error {
	if err := projectExists(r); err != nil {
		return &UsageError{err}
	}
	typedIn := dirs.Real(req.Dir)
	for _, paths := range []*[]string{&req.Images, &req.AllowRead, &req.AllowWrite} {
		*paths = anchored(typedIn, *paths)
	}
	// From outside the project, paths into it can only be meant from the run's own folder.
	if here, err := workspace.Find(typedIn); err == nil && here.Root == r.Project {
		req.Include, req.Scope = anchored(typedIn, req.Include), slices.Clone(req.Scope)
		up, _ := filepath.Rel(r.Dir, r.Project) // both are absolute
		for i, glob := range req.Scope {
			if typedIn != r.Dir && strings.TrimSpace(glob) != "" && !path.IsAbs(glob) {
				req.Scope[i] = path.Join(up, scope.Literal(here.Sub), glob)
			}
		}
	}
	req.Dir = r.Dir
	return nil
}

// anchored makes paths that were typed in dir absolute.
func anchored(dir string, paths []string) []string {
	paths = slices.Clone(paths)
	for i, typed := range paths {
		paths[i] = config.Expand(dir, typed)
	}
	return paths
}

func union(a, b []string) []string {
	all := slices.Clone(a)
	for _, item := range b {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}
