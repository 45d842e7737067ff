package run

import (
	"fmt"
	"slices"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
)

// This file says how runs' patches depend on each other. A continued run's patch holds the earlier run's work.
// A run that was started on another does not hold that work, and needs it.

// history returns a run and those that it continues, newest first, as far as they are still stored.
func (c *Core) history(id string) []record.Result {
	var chain []record.Result
	for id != "" {
		r, err := c.Store.Result(id)
		if err != nil {
			break
		}
		chain, id = append(chain, r), r.Continues
	}
	return chain
}

// follows reports whether the run later is another that carries on the run id, directly or not.
func (c *Core) follows(later, id string) bool {
	return later != id && slices.ContainsFunc(c.history(later), func(r record.Result) bool { return r.ID == id })
}

// successor returns an applied run that carries r on, or a zero one.
func (c *Core) successor(r record.Result) record.Result {
	members, _ := c.Store.Members(r.Thread) // then none is known
	for _, id := range members {
		if later, err := c.Store.Result(id); err == nil && !later.Applied.IsZero() && c.follows(id, r.ID) {
			return later
		}
	}
	return record.Result{}
}

// landed returns when a run's work reached its project, by itself or in a later turn's patch, or the zero time.
// From then on the project itself says what became of that work.
func (c *Core) landed(id string) time.Time {
	r, err := c.Store.Result(id)
	switch {
	case err != nil:
		return c.Store.AppliedAndRemoved(id)
	case r.Applied.IsZero():
		return c.successor(r).Applied
	}
	return r.Applied
}

// unlanded returns those of the runs whose work has not reached the project.
func (c *Core) unlanded(ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !c.landed(id).IsZero() })
}

// Beneath returns the runs that a run builds on and that are not applied, in order. One that was discarded stays listed.
func (c *Core) Beneath(id string) []string {
	asked, _ := c.Store.Request(id) // a damaged record shows when its patch is opened
	return c.unlanded(asked.On)
}

// grounded returns an error if a run builds on work that is neither in the project nor among the runs with.
func (c *Core) grounded(id string, with []string) error {
	for _, under := range c.Beneath(id) {
		if slices.Contains(with, under) {
			continue
		}
		if _, err := c.Store.Result(under); err != nil {
			return fmt.Errorf("run %s builds on run %s, which was discarded unapplied, so no check has seen its patch alone: read it, then apply it with --force", id, under)
		}
		return fmt.Errorf("run %s builds on run %s: apply both, with \"locum apply %[2]s %[1]s\"", id, under)
	}
	return nil
}

// remaining is r's patch for a tree that is the project as it was at some moment, plus the patches of the runs in laid.
// Where that tree has gained earlier work that r's patch holds too, only r's own part is left.
func (c *Core) remaining(r record.Result, at time.Time, laid []string) (*patch.Patch, error) {
	whole, err := c.Patch(r.ID)
	if err != nil {
		return nil, err
	}
	var undone []string
	for turn, p := r, whole; turn.Carries != ""; {
		for _, name := range turn.Inherited {
			if _, kept := p.Find(name); !kept {
				undone = append(undone, name)
			}
		}
		shared := turn.Inherited
		if turn, err = c.Store.Result(turn.Carries); err == nil {
			p, err = c.Patch(turn.ID)
		}
		if err != nil {
			return whole, nil //nolint:nilerr // the earlier run was discarded, which leaves the three-way merge
		}
		when := c.landed(turn.ID)
		if slices.Contains(laid, turn.ID) || (when.After(r.Started) && when.Before(at)) {
			return whole.After(p, shared, undone), nil
		}
	}
	return whole, nil
}

// stack returns a patch for each of the runs, to be applied in order to the project as it was at some moment.
func (c *Core) stack(ids []string, at time.Time) ([]*patch.Patch, error) {
	patches := make([]*patch.Patch, len(ids))
	for i, id := range ids {
		r, err := c.Store.Result(id)
		if err == nil {
			patches[i], err = c.remaining(r, at, ids[:i])
		}
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(ids[:i], func(other string) bool { return c.follows(other, id) }) {
			patches[i].Changes = nil
		}
	}
	return patches, nil
}
