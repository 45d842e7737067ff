package agycommand

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/locum/locum/internal/front/pi/desk"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/tools"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/land"
	"github.com/locum/locum/internal/run/ledger"
)

// findWork returns the run that id names, or without one the project's last run that has a patch or is making one.
func (c command) findWork(ctx context.Context, id string) (record.Result, error) {
	r, err := tools.New(c.Core).FindWork(ctx, c.dir, cmp.Or(id, "last"))
	if err != nil && id != "" {
		return r, fmt.Errorf("%w (if this was a task, put -- before it)", err)
	}
	return r, err
}

func (c command) diff(ctx context.Context, id string) error {
	r, err := c.findWork(ctx, id)
	if err != nil {
		return err
	}
	return c.Core.Ledger.UseWorkSoFar(ctx, r, func(r record.Result) error {
		if r.Patch == nil {
			return errors.New(report.SoFar(r))
		}
		return desk.ShowDiff(c.pi, r)
	})
}

// apply offers a patch. The user may have typed no id, so they still see which one it is before it lands.
func (c command) apply(ctx context.Context, id string) error {
	r, err := c.findWork(ctx, id)
	if err != nil {
		return err
	}
	if err := ledger.HasPatch(r); err != nil {
		return err
	}
	r = land.Reconsidered(c.Core.Ledger, r)
	if err := land.Trusted(c.Core.Ledger, r, nil); err != nil {
		return fmt.Errorf("locum apply: %w", err)
	}
	outcome := c.Desk.Apply(ctx, c.pi, r)
	outcome.Run.Answer = ""
	c.pi.Show(outcome.Note, outcome.Details())
	return nil
}
