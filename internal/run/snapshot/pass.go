package snapshot

import (
	"context"
	"errors"
	"fmt"

	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/sandbox/toolchain"
	"github.com/locum/locum/internal/store/cache/lane"
	"github.com/locum/locum/internal/util/diskfull"
)

// Pass is one pass of the checks in a Copy. It has toolchain caches of its own, which start as base passes left them.
type Pass struct {
	workspace confine.Workspace
	// lane is nil once the pass has ended.
	lane *lane.Lane
	// patched says that even the copy's base holds a patch's code.
	patched bool
}

// BeginPass readies the caches for one pass. The caller ends it before the tree changes, and before it frees the copy.
func (c *Copy) BeginPass(ctx context.Context) (*Pass, error) {
	c.home.DropOldCheckCaches()
	lanes := c.home.CheckCaches()
	lanes.Mounted = !c.relocated
	lanes.Movable = toolchain.Movable
	lanes.Lasts = toolchain.Lasts
	lanes.KeptTime = toolchain.KeptTime
	own, err := lanes.Acquire(ctx)
	if err != nil {
		return nil, diskfull.Explain(fmt.Errorf("ready the caches for checks: %w", err))
	}
	w := c.Workspace()
	w.CheckCaches = confine.PassCaches{Dir: own.Dir, MountPoint: lanes.MountPoint(), Lock: own.Lock}
	return &Pass{workspace: w, lane: own, patched: c.patched}, nil
}

// Workspace describes the copy, with this pass's caches, for the policies of its set-up and checks.
func (p *Pass) Workspace() confine.Workspace { return p.workspace }

// End ends the pass, whose processes must have ended. A second call does nothing.
//
// With keep, which is for a pass that ran no patch's code, what it built fills the lasting caches. That is ignored in
// a copy that was taken on top of other runs' patches. Otherwise nothing that it wrote in its caches is seen again.
// An error leaves the lasting caches sound, and says nothing about the pass's results.
func (p *Pass) End(keep bool) error {
	own := p.lane
	if own == nil {
		return nil
	}
	p.lane = nil
	if !keep || p.patched {
		return own.Release()
	}
	err := own.Keep()
	return errors.Join(diskfull.Explain(err), own.Release())
}
