package ledger

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/repo/workspace/kept"
	"github.com/locum/locum/internal/run/verdict"
	"github.com/locum/locum/internal/run/wording"
	"github.com/locum/locum/internal/util/diskfull"
)

// RecoverAll recovers every dead run, which frees their workspaces.
// What fails here fails again, with its reason, when that run is next asked for.
func (l *Ledger) RecoverAll(ctx context.Context) {
	ids, _ := l.Store.Unfinished()
	for _, id := range ids {
		if alive, err := l.Store.Alive(id); alive || err != nil {
			continue
		}
		if _, err := l.Load(ctx, id); err == nil || errors.Is(err, ErrNoRun) {
			_ = l.Store.Forget(id)
		}
	}
}

// recover ends the record of a run whose supervisor died, and saves its patch.
// With an error the result is zero, because the last record says that the run is going, and a waiter would believe that.
func (l *Ledger) recover(ctx context.Context, dead record.Result) (record.Result, error) {
	if err := l.sealIfUnfinished(ctx, dead); err != nil {
		return record.Result{}, diskfull.Explain(fmt.Errorf("recover run %s: %w", dead.ID, err))
	}
	return l.Stored(dead.ID)
}

func (l *Ledger) sealIfUnfinished(ctx context.Context, dead record.Result) error {
	lock, err := l.Store.LockRecovery(ctx, dead.Project)
	if err != nil {
		return err
	}
	defer lock.Close()
	// The run may have ended well, or been recovered, since it was read.
	r, err := l.Store.Result(dead.ID)
	if err != nil || !r.Status.Live() {
		return err
	}

	// The slot's lock comes free only when the last of the run's processes has ended.
	slot, err := l.Cache.Project(r.Project).Pool().Reclaim(ctx, r.ID)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if l.Store.Dirty(r.ID) {
			r.Warn("its workspace was deleted before the last changes could be saved")
		}
		err = l.sealInterrupted(ctx, r)
	case err == nil:
		err = l.salvage(ctx, r, slot)
	}
	if err != nil {
		return err
	}
	return l.Store.Forget(r.ID)
}

// salvage saves the work in a dead run's slot and seals the run. The slot stays claimed unless both succeed.
func (l *Ledger) salvage(ctx context.Context, r record.Result, slot *workspace.Slot) error {
	r.Workspace = slot.Name
	if l.Store.Dirty(r.ID) {
		captured, err := slot.Capture(ctx, l.PatchDir(r.ID))
		if err != nil {
			return errors.Join(fmt.Errorf("save the patch: %w", err), slot.Abandon())
		}
		r.Warn(captured.Warnings...)
		warnings, err := slot.Keep(ctx, captured, l.KeptDir(r.ID))
		if err != nil {
			return errors.Join(err, slot.Abandon())
		}
		r.Warn(warnings...)
	}
	if err := l.sealInterrupted(ctx, r); err != nil {
		return errors.Join(err, slot.Abandon())
	}
	return slot.Release()
}

// sealInterrupted completes a dead run's result from its patch and its events.
func (l *Ledger) sealInterrupted(ctx context.Context, r record.Result) error {
	if l.Tidy != nil {
		if err := l.Tidy(ctx, r); err != nil {
			r.Warn(err.Error())
		}
	}
	p, err := l.Patch(r.ID)
	if err == nil {
		r = WithPatch(r, p)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("open the patch: %w", err)
	}
	r.Kept, err = kept.List(l.KeptDir(r.ID))
	if err != nil {
		r.Warn(err.Error())
	}
	r.Ended = r.Started
	err = l.Events(r.ID, func(e record.Event) {
		r.Ended = e.Time
		if e.Kind == record.Session {
			r.Conversation = e.Text
		}
	})
	if err != nil {
		return fmt.Errorf("read the events: %w", err)
	}
	stop := &verdict.Stop{Reason: record.Reason{Kind: record.SupervisorDied}}
	return l.Store.Seal(wording.Conclude(r, verdict.Judge(verdict.Policy{}, verdict.Evidence{Stop: stop})))
}
