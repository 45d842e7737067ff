package race

import (
	"context"
	"fmt"
	"slices"

	"github.com/locum/locum/internal/op/apply"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/land"
)

// land makes the branch and the apply that were asked for. As for a single run, only a patch that nobody has to read lands unasked.
func (r *race) land(ctx context.Context, winner record.Result) error {
	if !r.Run.Apply && !r.Run.Branch {
		return nil
	}
	readFirst := func(why error) error {
		return fmt.Errorf("the winner did not land, because %w: read it, then run \"locum apply %s\"", why, winner.ID)
	}
	if !winner.Verified {
		return readFirst(fmt.Errorf("it is %s and not verified", winner.Status))
	}
	if r.Run.Branch {
		if err := r.deliver(ctx, winner, &apply.Branch{Name: r.Run.BranchName}); err != nil {
			return fmt.Errorf("put the winner on a branch: %w", err)
		}
	}
	if !r.Run.Apply {
		return nil
	}
	if err := land.Unseen(r.core.Ledger, winner); err != nil {
		return readFirst(err)
	}
	return r.deliver(ctx, winner, nil)
}

// deliver commits the winner on a branch, or with a nil one applies it. It is checked again if the user's files have changed.
func (r *race) deliver(ctx context.Context, winner record.Result, branch *apply.Branch) error {
	request := apply.Request{Dir: r.Run.Dir, Refs: []string{winner.ID}, Branch: branch}
	landed, err := apply.Run(ctx, r.core, request, nil)
	for _, warning := range landed.Warnings {
		if !slices.Contains(winner.Warnings, warning) {
			r.warn(warning)
		}
	}
	if landed.Branch != "" {
		r.crew.Record(func() {
			r.facts.Branch = landed.Branch
			r.facts.Uncommitted = landed.Uncommitted
		})
	}
	return err
}
