package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/locum/locum/internal/record"
)

// pollInterval is how often a waiter looks at a run.
const pollInterval = 10 * time.Millisecond

// Wait returns a run's result when it is over, and meanwhile gives watch, if set, all its events from the first.
// If ctx ends before, it returns the result so far with ctx's error, and the run goes on.
func (l *Ledger) Wait(ctx context.Context, id string, watch record.Watcher) (record.Result, error) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	var offset int64
	for {
		alive, err := l.Store.Alive(id)
		if err == nil && watch != nil {
			offset, err = l.Store.ReadEvents(id, offset, watch)
		}
		if err != nil {
			return record.Result{}, fmt.Errorf("follow run %s: %w", id, err)
		}
		if !alive {
			return l.Load(context.WithoutCancel(ctx), id)
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			r, err := l.Load(context.WithoutCancel(ctx), id)
			if err == nil && r.Status.Live() {
				err = ctx.Err()
			}
			return r, err
		}
	}
}

// AskToStop tells a run's supervisor to stop, and does not wait. A run that is already over stays as it ended.
func (l *Ledger) AskToStop(id string) error {
	if err := l.Store.Cancel(id); err != nil {
		return fmt.Errorf("cancel run %s: %w", id, err)
	}
	return nil
}

// Cancel stops a run, and waits until it has saved its patch.
func (l *Ledger) Cancel(ctx context.Context, id string) (record.Result, error) {
	if err := l.AskToStop(id); err != nil {
		return record.Result{}, err
	}
	return l.Wait(ctx, id, nil)
}
