package verify

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
)

// Most agents go on for a while after their last edit, to run the tests and to write their answer. So the workspace is watched,
// and a patch that has stopped changing is checked in a spare one. If the delegate delivers that very patch, its passes are done.

const (
	// quietMoment is how long a patch must stay the same before it is checked.
	quietMoment = 30 * time.Millisecond
	// The workspace is looked at this often in one run of the tests, and at least once in longestRest.
	looksPerRun = 20
	longestRest = 200 * time.Millisecond
	// restFactor bounds the cost of that in a large project, where each rest is that many times as long as a look.
	restFactor = 25
)

// Look stores in dir the patch that the delegate has made so far.
type Look func(ctx context.Context, dir string) (*patch.Patch, error)

// CheckAhead checks the delegate's work while it goes on. Call stop when the turn ends, before any other use of the verifier.
func (v *Verifier) CheckAhead(ctx context.Context, look Look) (stop func()) {
	if !v.mayUseSpares() {
		return func() {}
	}
	turn, endTurn := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		w := &watcher{Verifier: v, look: look, turn: turn}
		if err := w.run(ctx); err != nil && turn.Err() == nil {
			slog.Debug("checking ahead was given up", "error", err)
		}
	})
	return func() {
		endTurn()
		watching.Wait()
	}
}

// watcher watches one turn. It has the verifier to itself until that turn ends.
type watcher struct {
	*Verifier
	look Look
	turn context.Context //nolint:containedctx // The watcher lives exactly as long as the turn.
	// cost is the time of the quickest look.
	cost time.Duration
	// own is the base pass of the run's own checks.
	own       baseline
	allowance *budget
}

// run watches until the turn ends or the budget is spent. The passes that it starts go on until ctx ends.
func (w *watcher) run(ctx context.Context) error {
	w.own = w.peekBase(w.turn.Done())
	if !w.isWholeBase(w.own) {
		return nil
	}
	// Whether further checks are worth hurrying shows only once they have run. A delegate that is over at once leaves no time for that.
	if !w.worthHurrying(w.own) && (!w.Plan.MayWiden() || !w.rest(longestRest)) {
		return nil
	}
	if err := w.readySpare(); err != nil {
		return err
	}
	w.allowance = &budget{testRun: max(w.own.took(), leastTestRun)}
	for !w.allowance.exhausted() {
		if err := w.step(ctx); err != nil {
			return err
		}
		if !w.rest(max(min(w.allowance.oneRun()/looksPerRun, longestRest), restFactor*w.cost)) {
			return nil
		}
	}
	slog.Debug("checking ahead has spent its budget")
	return nil
}

// readySpare makes sure of a workspace that holds the base, since the user may soon change the project. It settles the variables there.
func (w *watcher) readySpare() error {
	// The passes of an earlier turn may be using them all, and end only once this watcher has seen an edit.
	if w.spares.holdsAny() && w.recallVariables() {
		return nil
	}
	spare, err := w.spares.get(w.turn, w.TakeSecond)
	if err != nil {
		return err
	}
	defer w.spares.put(spare)
	if w.recallVariables() {
		return nil
	}
	if err := reset(w.turn, spare, nil); err != nil {
		return err
	}
	return w.searchVariables(w.turn, spare.Tree)
}

// step looks at the workspace. After an edit it ends the passes of the earlier patch, and starts those of the new one if that stays.
func (w *watcher) step(ctx context.Context) error {
	dir := filepath.Join(w.Copy.Scratch(), "so-far")
	seen, err := w.timedLook(dir)
	if err != nil {
		return err
	}
	if !w.early.isFor(seen) {
		w.dropEarly()
		w.early, err = w.awaitQuiet(ctx, seen)
	}
	if w.early != nil {
		// The budget may have had no room for this at the last look.
		w.early.start(record.PatchedPass, w.early.patch, w.Verifier, w.early.runPatched)
	}
	return err
}

// awaitQuiet readies the passes of a patch that is still the same after a moment. Otherwise it returns nil.
func (w *watcher) awaitQuiet(ctx context.Context, seen *patch.Patch) (*early, error) {
	// A repair starts from the patch that has just failed.
	hasVerdict := w.judged != nil && w.judged.Equal(seen)
	if seen.Empty() || hasVerdict {
		return nil, nil //nolint:nilnil // There is nothing to check yet.
	}
	known := w.baseFor(ctx, seen)
	if !w.worthHurrying(known) || !w.rest(quietMoment) {
		return nil, nil //nolint:nilnil // There is nothing to gain yet.
	}
	w.allowance.expect(known.took())
	e, err := w.newEarly(ctx, known, w.allowance)
	if err != nil {
		return nil, err
	}
	e.patch, err = w.timedLook(filepath.Join(e.dir, "patch"))
	if err != nil || !e.isFor(seen) {
		e.stop()
		return nil, err
	}
	return e, nil
}

// baseFor returns the base pass of all the checks that a patch calls for. Until it has one, it sees to that and returns a zero pass.
func (w *watcher) baseFor(ctx context.Context, seen *patch.Patch) baseline {
	plan := w.Plan.For(seen.Paths())
	if len(plan.Checks) == len(w.Plan.Checks) {
		return w.own
	}
	if w.further.isFor(plan) {
		return w.further.found()
	}
	// The pass that this one replaces is thrown away.
	if w.further == nil || w.allowance.spendRun() {
		w.startFurther(ctx, plan, w.own)
	}
	return baseline{}
}

func (w *watcher) timedLook(dir string) (*patch.Patch, error) {
	began := time.Now()
	seen, err := w.look(w.turn, dir)
	took := time.Since(began)
	// One look that the machine has held up says nothing about the next, while a patch that has grown does.
	if w.cost == 0 || took < w.cost {
		w.cost = took
	} else {
		w.cost += (took - w.cost) / 4
	}
	return seen, err
}

// rest waits for a while, and reports whether the turn is still going.
func (w *watcher) rest(d time.Duration) bool {
	select {
	case <-w.turn.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// peekBase returns the base pass, and leaves it to be taken. It waits for a running one until giveUp is closed, and with nil not at all.
func (v *Verifier) peekBase(giveUp <-chan struct{}) baseline {
	if v.base.found == nil || (giveUp == nil && len(v.base.found) == 0) {
		return v.base.known
	}
	select {
	case known := <-v.base.found:
		v.base.found <- known
		return known
	case <-giveUp:
		return baseline{}
	}
}

// newEarly readies the early passes of one patch.
func (v *Verifier) newEarly(ctx context.Context, known baseline, allowance *budget) (*early, error) {
	dir, err := os.MkdirTemp(v.Copy.Scratch(), "early")
	if err != nil {
		return nil, fmt.Errorf("make a folder for early passes: %w", err)
	}
	e := &early{dir: dir, base: known, budget: allowance, passes: map[record.Pass]*earlyPass{}}
	e.ctx, e.cancel = context.WithCancel(ctx)
	return e, nil
}
