package run

import (
	"cmp"
	"context"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/launch"
)

// ExecRequest asks for one command in the environment that a delegate or a check gets.
type ExecRequest struct {
	// Request gives the folder, the exceptions and ReadOnly. The patches of the runs in Combine are in place.
	Request record.Request
	// AsCheck picks the checks' caches, variables and network.
	AsCheck bool
	Command launch.Command
}

// Exec runs a command in a confined copy of the project and returns its exit code. What it changes is thrown away.
func (c *Core) Exec(ctx context.Context, req ExecRequest) (code int, err error) {
	err = c.inCopy(ctx, req, func(box *sandbox.Box) (err error) {
		code, err = launch.Run(ctx, box, req.Command)
		return err
	})
	return code, err
}

// inCopy calls use with the box that req asks for.
func (c *Core) inCopy(ctx context.Context, req ExecRequest, use func(*sandbox.Box) error) error {
	if sandbox.Inside() {
		return Usagef("this is already a locum workspace: run the command directly")
	}
	p := &plan{req: req.Request}
	err := c.gather(ctx, p)
	if err != nil {
		return err
	}
	if p.site, err = c.site(&p.req); err != nil {
		return err
	}
	if err := c.nameRuns(ctx, p); err != nil {
		return err
	}
	c.recoverProject(ctx, p.project.Root)
	defer c.trim(p.settings)
	w, err := c.checkOut(ctx, p.site, workspace.AcquireOptions{}, union(p.req.On, p.req.Combine), nil)
	if err != nil {
		return withRemedy(err)
	}
	policy := c.policyIn(p.site, w)
	if policy.ReadOnly = p.req.ReadOnly; req.AsCheck {
		policy = forChecks(policy, p.settings)
	}
	box, err := sandbox.New(p.enforcer, policy)
	if err != nil {
		return cmp.Or(err, w.release())
	}
	return cmp.Or(use(box), box.Close(), w.release())
}
