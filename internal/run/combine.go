package run

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/patch"
	"github.com/locum/locum/internal/record"
)

// Check runs checks on the project as it is now, plus the patches of the runs in req.Combine.
// Unless req names checks, they are all those that the runs would get one by one.
func (c *Core) Check(ctx context.Context, req record.Request, watch Watcher) (record.Result, error) {
	req.Hidden = true
	return c.Run(ctx, req, watch)
}

// gather gives a combining request the folder, base and exceptions of the runs that it combines.
func (c *Core) gather(ctx context.Context, p *plan) error {
	req, dir := &p.req, p.req.Dir
	req.Combine = slices.Clone(req.Combine)
	for i, ref := range req.Combine {
		r, err := c.Get(ctx, dir, ref)
		if err != nil {
			return err
		}
		part, err := c.Store.Request(r.ID)
		if err != nil {
			return err
		}
		if req.Combine[i] = r.ID; i == 0 {
			req.Dir = part.Dir
		}
		for _, typed := range part.Include {
			if !filepath.IsAbs(typed) {
				typed = filepath.Join(part.Dir, typed)
			}
			req.Include = union(req.Include, []string{typed})
		}
		req.On, req.Env = union(req.On, part.On), union(req.Env, part.Env)
		req.AllowRead, req.AllowWrite = union(req.AllowRead, part.AllowRead), union(req.AllowWrite, part.AllowWrite)
		p.parts = append(p.parts, part)
	}
	req.On = slices.DeleteFunc(req.On, func(id string) bool { return slices.Contains(req.Combine, id) })
	return nil
}

// combine makes one patch of several runs' patches, and judges it.
func (j *job) combine(ctx context.Context) error {
	for i, id := range j.req.Combine {
		p, err := j.core.Patch(id)
		if err != nil {
			return err
		}
		if _, err := p.Apply(ctx, j.copy.Tree, patch.ApplyOptions{}); err != nil {
			others := strings.Join(append([]string{"your files"}, j.req.Combine[:i]...), " + ")
			return fmt.Errorf("run %s does not fit onto %s: %w", id, others, err)
		}
	}
	if err := j.capture(ctx); err != nil {
		return err
	}
	if err := j.judge(ctx); err != nil {
		return err
	}
	return j.review(ctx)
}
