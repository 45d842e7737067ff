package desk

import (
	"context"
	"fmt"

	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/tools"
	"github.com/locum/locum/internal/record"
)

// StartWith is Start for any way to begin a run, such as the lead of a race or a team. It labels req, which start must then use.
func (d *Desk) StartWith(ctx context.Context, pi wire.Pi, req *record.Request, start func() (record.Result, error)) (record.Result, error) {
	if err := ctx.Err(); err != nil {
		return record.Result{}, err
	}
	if err := d.offerTrust(ctx, pi, req.Dir); err != nil {
		return record.Result{}, err
	}
	if req.Labels == nil {
		req.Labels = map[string]string{}
	}
	req.Labels[labelSession] = pi.Session
	r, err := start()
	if err != nil {
		return r, err
	}
	if err := d.owe(pi, r.ID); err != nil {
		pi.Warn("the end of run " + r.ID + " will not be announced: " + err.Error())
	}
	return r, nil
}

// outcomeOf returns the outcome of a run that nobody has been offered. That of a lead has its race or team.
func (d *Desk) outcomeOf(ctx context.Context, pi wire.Pi, r record.Result) Outcome {
	o := Outcome{Run: r}
	if r.Lead == nil {
		return o
	}
	g, err := report.LoadGroup(context.WithoutCancel(ctx), d.core.Ledger, r)
	if err != nil {
		pi.Warn(err.Error())
		return o
	}
	o.group = &g
	return o
}

// afterGroup tells the model what to do about a race or a team that is over.
func (o Outcome) afterGroup() string {
	best := o.group.Outcome
	if best == nil {
		return tools.NoOutcome(o.Run)
	}
	return fmt.Sprintf("Run %s has the %s's patch. %s", best.ID, o.Run.Lead.Kind, Outcome{Run: *best}.next())
}
