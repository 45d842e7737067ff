package run

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/locum/locum/internal/record"
)

// queue waits for the run's turn in its conversation, and then for a place among the runs at work.
func (j *job) queue(ctx context.Context) error {
	if err := j.awaitEarlier(ctx); err != nil {
		return err
	}
	runs := j.core.Ledger.Store
	turn, err := runs.LockThread(ctx, j.story.header.Thread, func() { j.markQueued(record.Begin(record.AwaitTurn)) })
	if err != nil {
		return fmt.Errorf("wait for the conversation: %w", err)
	}
	j.supervisor.held = append(j.supervisor.held, turn)

	// A check for apply, or a proof, does not wait behind delegates.
	if j.plan.Delegates() {
		limit := j.plan.Site.Settings.MaxRuns
		waiting := record.Event{Kind: record.StageEvent, Stage: record.AwaitPlace, Total: limit}
		place, err := runs.Seat(ctx, limit, func() { j.markQueued(waiting) })
		if err != nil {
			return fmt.Errorf("wait for a place: %w", err)
		}
		j.supervisor.held = append(j.supervisor.held, place)
	}
	if j.story.queued {
		j.story.queued = false
		j.checkpoint()
	}
	j.supervisor.releaseStarter()
	return nil
}

// awaitEarlier waits until the run that this one continues is over.
func (j *job) awaitEarlier(ctx context.Context) error {
	earlier := j.story.earlier
	if earlier == nil || !earlier.Status.Live() {
		return nil
	}
	j.markQueued(record.Event{Kind: record.StageEvent, Stage: record.AwaitRun, Text: earlier.ID})
	ended, err := j.core.Ledger.Wait(ctx, earlier.ID, nil)
	if err != nil {
		return err
	}
	j.story.earlier = &ended
	return nil
}

// markQueued shows the run as queued, for the reason that the event gives.
func (j *job) markQueued(why record.Event) {
	j.supervisor.emit(why)
	j.story.queued = true
	j.checkpoint()
	j.supervisor.releaseStarter()
	j.releaseMemory()
}

// releaseMemory readies the supervisor for a long wait: small in memory, and safe from a power cut.
func (j *job) releaseMemory() {
	if j.copy != nil {
		j.copy.Idle()
	}
	debug.FreeOSMemory()
	// Only a power cut would show that this failed.
	_ = j.supervisor.live.Flush()
}

// releaseMemoryAfter calls releaseMemory unless stop is called within the delay. stop waits for a call that has begun.
func (j *job) releaseMemoryAfter(delay time.Duration) (stop func()) {
	released := make(chan struct{})
	timer := time.AfterFunc(delay, func() {
		j.releaseMemory()
		close(released)
	})
	return func() {
		if !timer.Stop() {
			<-released
		}
	}
}
