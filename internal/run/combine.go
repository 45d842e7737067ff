package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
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
			if err := moveTo(req, r); err != nil {
				return err
			}
		}
		req.On = union(req.On, part.On)
		inheritExceptions(req, part)
		p.parts = append(p.parts, part)
	}
	req.On = slices.DeleteFunc(req.On, func(id string) bool { return slices.Contains(req.Combine, id) })
	return nil
}

// combine makes one patch of several runs' patches, and judges it.
func (j *job) combine(ctx context.Context) error {
	patches, err := j.core.stack(j.req.Combine, j.result.Started)
	if err != nil {
		return err
	}
	for i, p := range patches {
		if _, err := p.Apply(ctx, j.copy.Tree, patch.ApplyOptions{}); err != nil {
			others := strings.Join(append([]string{"your files"}, j.req.Combine[:i]...), " + ")
			return fmt.Errorf("run %s does not fit onto %s: %w", j.req.Combine[i], others, err)
		}
	}
	if err := j.capture(ctx); err != nil {
		return err
	}
	j.inspect()
	if err := j.judge(ctx); err != nil {
		return err
	}
	return j.review(ctx)
}
