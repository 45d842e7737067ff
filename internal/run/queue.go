package run

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/locum/locum/internal/record"
)

// queue waits for the run's turn in its conversation, and then for a seat.
func (j *job) queue(ctx context.Context) error {
	if err := j.awaitEarlier(ctx); err != nil {
		return err
	}
	waitFor := func(what string) func() { return func() { j.waitFor(what) } }
	turn, err := j.core.Store.LockThread(ctx, j.result.Thread, waitFor("another turn of this conversation"))
	if err != nil {
		return err
	}
	j.locks = append(j.locks, turn)
	// A check for apply does not wait behind delegates.
	if j.engine != nil {
		seat, err := j.core.Store.Seat(ctx, j.settings.MaxRuns, waitFor(fmt.Sprintf("a place (max_runs is %d)", j.settings.MaxRuns)))
		if err != nil {
			return err
		}
		j.locks = append(j.locks, seat)
	}
	if j.result.Status == record.Queued {
		j.result.Status = record.Running
		j.checkpoint()
	}
	j.announce()
	return nil
}

// awaitEarlier waits until the run that this one continues is over.
func (j *job) awaitEarlier(ctx context.Context) error {
	if j.earlier == nil || !j.earlier.Status.Live() {
		return nil
	}
	j.waitFor("run " + j.earlier.ID)
	ended, err := j.core.Wait(ctx, j.earlier.ID, nil)
	if err == nil {
		j.earlier = &ended
	}
	return err
}

// waitFor marks the run as queued.
func (j *job) waitFor(what string) {
	j.step("waiting for %s", what)
	j.result.Status = record.Queued
	j.checkpoint()
	j.announce()
	j.rest()
}

// rest readies the supervisor for a long wait: small in memory, and safe from a power cut.
func (j *job) rest() {
	if j.copy != nil {
		j.copy.Idle()
	}
	debug.FreeOSMemory()
	_ = j.live.Flush() // only a power cut would tell
}

// restSoon calls rest if the returned function is not called within a second.
func (j *job) restSoon() (stop func()) {
	rested := make(chan struct{})
	timer := time.AfterFunc(time.Second, func() {
		j.rest()
		close(rested)
	})
	return func() {
		if !timer.Stop() {
			<-rested
		}
	}
}
