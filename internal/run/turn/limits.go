package turn

import (
	"context"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/verdict"
)

// limits end a turn when its time runs out or its agent falls silent.
type limits struct {
	// ctx ends then, with a *verdict.Stop as its cause.
	ctx    context.Context
	cancel context.CancelCauseFunc

	deadline, silence *time.Timer
	quiet             time.Duration
}

// startLimits starts the clocks for a turn. Earlier turns have spent part of the timeout.
func startLimits(ctx context.Context, timeout, spent, quiet time.Duration) *limits {
	ctx, cancel := context.WithCancelCause(ctx)
	stopAs := func(kind record.ReasonKind, limit time.Duration) func() {
		return func() { cancel(&verdict.Stop{Reason: record.Reason{Kind: kind, Detail: limit.String()}}) }
	}
	return &limits{
		ctx:      ctx,
		cancel:   cancel,
		deadline: time.AfterFunc(timeout-spent, stopAs(record.OutOfTime, timeout)),
		silence:  time.AfterFunc(quiet, stopAs(record.FellSilent, quiet)),
		quiet:    quiet,
	}
}

// heard notes that the agent has printed something.
func (l *limits) heard() { l.silence.Reset(l.quiet) }

func (l *limits) stop() {
	l.deadline.Stop()
	l.silence.Stop()
	l.cancel(nil)
}
