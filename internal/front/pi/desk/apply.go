package desk

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/locum/locum/internal/front/pi/grammar"
	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/tools"
	"github.com/locum/locum/internal/op/apply"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/land"
	"github.com/locum/locum/internal/util/text"
)

// offers reports whether r's patch is to be offered without anyone asking for it.
func offers(r record.Result) bool {
	return r.Labels[LabelMode] == grammar.AcceptEdits && r.Status == record.PatchReady && r.Applied.IsZero()
}

// Conclude gives a run to a caller who will report it, so that its end needs no announcement.
// If Pi exits before the user has answered an offer, that stands for the session's next start.
func (d *Desk) Conclude(ctx context.Context, pi wire.Pi, r record.Result) Outcome {
	if r.Status.Live() {
		return Outcome{Run: r, wakes: pi.HasUI && d.owed(pi, r.ID)}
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
		return Outcome{Run: r}
	}
	d.asking.Lock()
	defer d.asking.Unlock()
	if r = d.reload(ctx, r); !offers(r) {
		return Outcome{Run: r}
	}
	if !d.owed(pi, r.ID) || d.refused[r.ID] != nil {
		return Outcome{Run: r, Refusal: d.refused[r.ID]}
	}
	o := d.Apply(ctx, pi, r)
	d.refused[r.ID] = o.Refusal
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
	if err := d.consent(ctx, pi, r); err != nil {
		return Outcome{Run: r, Refusal: err}
	}
	// With a UI, consent was a person's yes to a dialog that showed why the patch needs review, if it does.
	request := apply.Request{Dir: r.Project, Refs: []string{r.ID}, AllowTestChanges: pi.HasUI, Patience: tools.New(d.core).Patience}
	o := d.write(context.WithoutCancel(ctx), pi, r, request)
	if pending, ok := errors.AsType[*apply.PendingError](o.Refusal); ok && pi.HasUI {
		o.Refusal = fmt.Errorf("%w; it is applied if that passes, and a message follows", pending)
		request.Checked = pending.Check
		d.watchers.Go(func() { d.applyOnceChecked(pi, r, request) })
	}
	return o
}

func (d *Desk) write(ctx context.Context, pi wire.Pi, r record.Result, request apply.Request) Outcome {
	defer d.footer.set(pi, r.ID, "")
	applied, err := tools.Apply(ctx, d.core, request, func(line string) { d.footer.set(pi, r.ID, line) })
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

// awaitTyping holds a dialog back while the user types, since it would take their Enter for a yes.
func (d *Desk) awaitTyping(ctx context.Context, pi wire.Pi, r record.Result) {
	defer d.footer.set(pi, r.ID, "")
	for now, _ := pi.Activity(ctx); now.Typing; now, _ = pi.Activity(ctx) { // it fails at once when ctx has ended
		d.footer.set(pi, r.ID, "run "+r.ID+": its patch is offered once you finish typing")
		time.Sleep(glance)
	}
}

func (d *Desk) consent(ctx context.Context, pi wire.Pi, r record.Result) error {
	if pi.HasUI {
		message := text.Line(r.Title, 200) + "\n\n" + report.Run(r, report.Options{Style: pi.Style(), Rows: rows})
		d.awaitTyping(ctx, pi, r)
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
	}
	switch err := land.Unseen(r); {
	case errors.Is(err, land.ErrUnverified):
		return errors.New("there is no UI to ask in, and no check has verified it")
	case err != nil:
		return fmt.Errorf("there is no UI to ask in, and %w", err)
	}
	return nil
}
