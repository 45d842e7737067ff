package desk

import (
	"context"
	"errors"
	"fmt"

	"github.com/locum/locum/internal/front/pi/grammar"
	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/front/tools"
	"github.com/locum/locum/internal/op/apply"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/land"
)

// offers reports whether r's patch is to be offered without anyone asking for it.
func offers(r record.Result) bool {
	return r.Labels[LabelMode] == grammar.AcceptEdits && r.Patch != nil && land.Takes(r.Status) && r.Applied.IsZero()
}

// Conclude gives a run to a caller who will report it, so that its end needs no announcement.
// If Pi exits before the user has answered an offer, that stands for the session's next start.
func (d *Desk) Conclude(ctx context.Context, pi wire.Pi, r record.Result) Outcome {
	if r.Status.Live() {
		o := d.outcomeOf(ctx, pi, r)
		o.wakes = pi.HasUI && d.owed(pi, r.ID)
		return o
	}
	o := d.offer(ctx, pi, r)
	if ctx.Err() == nil || wire.Aborted(ctx) {
		d.Reported(pi, r.ID)
	}
	return o
}

// offer asks about an accept-edits patch that the session has not yet heard of, and only once.
func (d *Desk) offer(ctx context.Context, pi wire.Pi, r record.Result) Outcome {
	if !offers(r) {
		return d.outcomeOf(ctx, pi, r)
	}
	d.asking.Lock()
	defer d.asking.Unlock()
	if earlier, offered := d.offered[r.ID]; offered {
		earlier.Run = d.reload(ctx, earlier.Run)
		return earlier
	}
	r = d.reload(ctx, r)
	if !offers(r) || !d.owed(pi, r.ID) {
		return Outcome{Run: r}
	}
	o := d.Apply(ctx, pi, r)
	if o.Refusal != nil {
		d.offered[r.ID] = o
	}
	return o
}

func (d *Desk) reload(ctx context.Context, r record.Result) record.Result {
	if now, err := d.core.Ledger.Get(context.WithoutCancel(ctx), r.Dir, r.ID); err == nil {
		return now
	}
	return r
}

// Apply writes a patch that needs no force, if the user agrees. The outcome's Refusal says why it was not written.
func (d *Desk) Apply(ctx context.Context, pi wire.Pi, r record.Result) Outcome {
	if pi.HasUI {
		return d.review(ctx, pi, r)
	}
	if err := d.allowedUnseen(r); err != nil {
		return Outcome{Run: r, Refusal: err}
	}
	return d.deliver(ctx, pi, r)
}

// deliver writes a patch that may be written. If a check has to come first and is slow, it finishes in the background.
func (d *Desk) deliver(ctx context.Context, pi wire.Pi, r record.Result) Outcome {
	request := apply.Request{Dir: r.Project, Refs: []string{r.ID}, Patience: tools.New(d.core).Patience}
	// With a UI, a person has said yes to an offer that showed why the patch needs review.
	request.AllowTestChanges = pi.HasUI && r.Status == record.NeedsReview
	o := d.write(context.WithoutCancel(ctx), pi, r, request)
	if pending, ok := errors.AsType[*apply.PendingError](o.Refusal); ok && pi.HasUI {
		o.Refusal = fmt.Errorf("%w; it is applied if that passes, and a message follows", pending)
		o.closed = true
		request.Checked = pending.Check
		d.watchers.Go(func() { d.applyOnceChecked(pi, r, request) })
	}
	return o
}

func (d *Desk) write(ctx context.Context, pi wire.Pi, r record.Result, request apply.Request) Outcome {
	defer d.live.remove(pi, r.ID)
	applied, err := tools.Apply(ctx, d.core, request, func(line string) { d.live.set(pi, r, line) })
	r = d.reload(ctx, r)
	r.Warn(applied.Warnings...)
	return Outcome{Run: r, Refusal: err}
}

// applyOnceChecked completes an apply that the user has agreed to, when its slow check is over.
// If Pi exits before, the check goes on and nothing is written. A later apply finds its outcome.
func (d *Desk) applyOnceChecked(pi wire.Pi, r record.Result, request apply.Request) {
	request.Patience = 0
	o := d.write(d.ctx, pi, r, request)
	if d.ctx.Err() != nil {
		return
	}
	o.Run.Answer = ""
	pi.Tell("The check before an apply has ended. This message is from locum, not from the user.\n\n"+o.Text(AnswerLimit), o.Note, o.Details(), false)
}

// allowedUnseen returns an error unless the user's settings let this patch land with nobody to ask.
func (d *Desk) allowedUnseen(r record.Result) error {
	settings, err := d.core.Settings(r.Project)
	switch {
	case err != nil:
		return err
	case settings.Pi.ApplyVerified == nil || !*settings.Pi.ApplyVerified:
		return fmt.Errorf("there is no UI to ask in, and pi.apply_verified is not set in %s", d.core.Paths.UserFile())
	}
	switch err := land.Unseen(d.core.Ledger, r); {
	case errors.Is(err, land.ErrUnverified):
		return errors.New("there is no UI to ask in, and no check has verified it")
	case err != nil:
		return fmt.Errorf("there is no UI to ask in, and %w", err)
	}
	return nil
}
