package desk

import (
	"context"
	"errors"
	"fmt"

	"github.com/locum/locum/internal/pihost/grammar"
	"github.com/locum/locum/internal/pihost/wire"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/report"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/text"
)

// offers reports whether r's patch is to be offered without anyone asking for it.
func offers(r record.Result) bool {
	return r.Labels[LabelMode] == grammar.AcceptEdits && r.Status == record.PatchReady && r.Applied.IsZero()
}

// Conclude settles a run for the session: the first time, an accept-edits patch is offered, and first is true.
// If Pi exits before the user has answered, the offer stands for the session's next start.
func (d *Desk) Conclude(ctx context.Context, pi wire.Pi, r record.Result) (o Outcome, first bool) {
	o = Outcome{Run: r, wakes: pi.HasUI && d.owed(pi, r.ID)}
	if r.Status.Live() {
		return o, false
	}
	if offers(r) {
		d.asking.Lock()
		defer d.asking.Unlock()
		if o.Run = d.reload(ctx, r); offers(o.Run) && d.owed(pi, r.ID) {
			o = d.Apply(ctx, pi, o.Run)
		}
	}
	if ctx.Err() != nil && !wire.Aborted(ctx) {
		return o, false
	}
	return o, d.Reported(pi, r.ID)
}

func (d *Desk) reload(ctx context.Context, r record.Result) record.Result {
	if now, err := d.core.Get(context.WithoutCancel(ctx), r.Dir, r.ID); err == nil {
		return now
	}
	return r
}

// Apply writes a patch_ready run's patch, if the user agrees. The outcome's Refusal says why it was not written.
func (d *Desk) Apply(ctx context.Context, pi wire.Pi, r record.Result) Outcome {
	if err := d.consent(ctx, pi, r); err != nil {
		return Outcome{Run: r, Refusal: err}
	}
	applied, err := d.core.Apply(context.WithoutCancel(ctx), run.ApplyRequest{Dir: r.Project, Refs: []string{r.ID}}, nil)
	r = d.reload(ctx, r)
	r.Warn(applied.Warnings...)
	return Outcome{Run: r, Refusal: err}
}

func (d *Desk) consent(ctx context.Context, pi wire.Pi, r record.Result) error {
	if pi.HasUI {
		message := text.Line(r.Title, 200) + "\n\n" + report.Run(r, report.Options{Style: pi.Style(), Rows: rows})
		yes, err := pi.Confirm(ctx, "Apply this patch to "+text.Name(r.Project)+"?", message)
		if err != nil {
			return errors.New("the user did not answer")
		}
		if !yes {
			return errors.New("the user did not agree to it")
		}
		return nil
	}
	settings, err := d.core.Settings(r.Project)
	switch {
	case err != nil:
		return err
	case settings.Pi.ApplyVerified == nil || !*settings.Pi.ApplyVerified:
		return fmt.Errorf("there is no UI to ask in, and pi.apply_verified is not set in %s", d.core.Paths.UserFile())
	case !r.Verified:
		return errors.New("there is no UI to ask in, and no check has verified it")
	}
	return nil
}
