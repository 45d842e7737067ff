package desk

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
)

// glance is how often an ended run looks for a quiet moment in Pi.
const glance = 150 * time.Millisecond

// Resume takes up the runs that the session left going when Pi last closed.
func (d *Desk) Resume(pi wire.Pi) {
	entries, _ := os.ReadDir(d.unreported(pi)) // most sessions have none
	for _, entry := range entries {
		r, err := d.core.Ledger.Get(d.ctx, pi.Cwd, entry.Name())
		switch {
		case errors.Is(err, ledger.ErrNoRun):
			d.Reported(pi, entry.Name())
		case err != nil:
			pi.Warn(err.Error())
		case pi.HasUI:
			d.leave(pi, r)
		case !r.Status.Live():
			// A prompt follows, and the model reads this with it.
			d.announce(pi, d.offer(d.ctx, pi, r), false)
		}
	}
}

// leave lets a run go on, and announces its end unless the model has fetched it by then.
// A Pi without a UI exits after its prompt, so there the news waits for the session's next start.
func (d *Desk) leave(pi wire.Pi, r record.Result) {
	if !pi.HasUI {
		return
	}
	d.watchers.Go(func() {
		defer d.live.remove(pi, r.ID)
		ended, err := d.await(d.ctx, r, Forever, func(line string) { d.live.set(pi, r, line) })
		if err != nil && d.ctx.Err() == nil && !errors.Is(err, ledger.ErrNoRun) {
			pi.Warn(err.Error())
		}
		if err != nil || ended.Status.Live() {
			return
		}
		d.live.set(pi, r, fmt.Sprintf("run %s: %s", r.ID, ended.Status))
		aborted, ok := d.awaitIdle(pi, r.ID)
		if !ok {
			return
		}
		o := d.offer(d.ctx, pi, ended)
		// A message that is queued behind a turn is lost if that is aborted, and one may have begun during the offer.
		if offers(ended) {
			var lately bool
			lately, ok = d.awaitIdle(pi, r.ID)
			aborted = aborted || lately
		}
		if ok {
			d.announce(pi, o, !aborted)
		}
	})
}

// awaitIdle waits until the model rests. It is not ok if Pi exits, or hears of the run in another way.
// aborted says that the user has just stopped the model.
func (d *Desk) awaitIdle(pi wire.Pi, id string) (aborted, ok bool) {
	for waited := false; ; waited = true {
		select {
		case <-d.ctx.Done():
			return false, false
		case <-time.After(glance):
		}
		now, err := pi.Activity(d.ctx)
		if err != nil || !d.owed(pi, id) {
			return false, false
		}
		if !now.Busy {
			return waited && now.Aborted, true
		}
	}
}

func (d *Desk) announce(pi wire.Pi, o Outcome, wake bool) {
	switch {
	case !d.Reported(pi, o.Run.ID):
	case o.Run.Labels[LabelByUser] != "":
		pi.Show(o.Note, o.Details())
	default:
		pi.Tell("A run that you delegated has ended. This message is from locum, not from the user.\n\n"+o.Text(AnswerLimit), o.Note, o.Details(), wake)
	}
}
