package verify

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/record"
)

// furtherBase is the base pass of the further checks that a patch calls for, run before its turn in a spare workspace.
// It hands over what it finds by remembering it, as another run would.
type furtherBase struct {
	// checks are all the plan's, with the run's own first.
	checks []check.Check
	cancel context.CancelFunc
	// known is set once done is closed. It is zero if the pass was given up.
	done  chan struct{}
	known baseline
}

// isFor reports whether this is the base pass of that plan. It is false for nil.
func (f *furtherBase) isFor(plan check.Plan) bool {
	return f != nil && slices.Equal(f.checks, plan.Checks)
}

// found returns the base pass, or a zero one while it is running.
func (f *furtherBase) found() baseline {
	select {
	case <-f.done:
		return f.known
	default:
		return baseline{}
	}
}

// startFurther begins the base pass of a plan's further checks, in place of any other. own is that of the run's own checks.
func (v *Verifier) startFurther(ctx context.Context, plan check.Plan, own baseline) {
	v.dropFurther()
	ctx, cancel := context.WithCancel(ctx)
	f := &furtherBase{checks: plan.Checks, cancel: cancel, done: make(chan struct{})}
	v.further = f
	aside := &Verifier{Setup: v.Setup, base: base{tree: v.base.tree}}
	go func() {
		defer close(f.done)
		var err error
		f.known, err = aside.runFurtherAside(ctx, plan, own)
		slog.Debug("the base pass of further checks is over", "error", err)
	}()
}

func (v *Verifier) runFurtherAside(ctx context.Context, plan check.Plan, own baseline) (_ baseline, err error) {
	v.Bundle, err = os.MkdirTemp(v.Copy.Scratch(), "further")
	if err != nil {
		return baseline{}, fmt.Errorf("make a folder for the checks' output: %w", err)
	}
	v.Emit = func(record.Event) {}
	v.Copy, err = v.spares.get(ctx, v.TakeSecond)
	if err != nil {
		return baseline{}, err
	}
	defer v.spares.put(v.Copy)
	wide, err := v.widen(ctx, plan.In(v.Copy.Tree))
	if err != nil {
		return baseline{}, err
	}
	unlock, err := wide.baseLock().lock(ctx, nil)
	if err != nil {
		return baseline{}, err
	}
	defer unlock()
	if known := wide.recallBase(); known.Rounds > 0 {
		return known, nil
	}
	return wide.addFurther(ctx, own, pass{ready: true, background: true})
}

// dropFurther ends that pass. Like dropEarly, it does not wait for its tests to stop.
func (v *Verifier) dropFurther() {
	if f := v.further; f != nil {
		v.further = nil
		f.cancel()
		v.stopping.Go(func() { <-f.done })
	}
}

// hurryFurther lets the base pass of the patch's further checks run beside its patched pass, and ends one for any other checks.
func (q *inquiry) hurryFurther(ctx context.Context) {
	run := q.run
	own := run.peekBase(nil)
	switch {
	case !q.isWide || q.plain || !run.mayUseSpares():
		run.dropFurther()
	case q.hasOneWarmCache():
		// The patched pass gets that cache only once the others have let go of it.
		run.dropFurther()
		run.stopping.Wait()
	case run.further.isFor(q.Plan):
	case run.isWholeBase(own) && q.recallBase().Rounds == 0:
		run.startFurther(ctx, q.Plan, own)
	default:
		run.dropFurther()
	}
}

// isWholeBase reports whether each of the verifier's checks has run to its end in that base pass.
func (v *Verifier) isWholeBase(known baseline) bool {
	return len(known.Checks) == len(v.Plan.Checks) && !known.isCutShort()
}
