package verify

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run/snapshot"
	"github.com/locum/locum/internal/run/verdict"
	"github.com/locum/locum/internal/util/text"
)

// flakeTries is how often the base is run again, to see whether a test that is flaky with the patch is flaky without it.
const flakeTries = 2

// base is what a run knows about its checks without any patch. It serves all the run's patches.
type base struct {
	// tree identifies the snapshot, and memory keeps what is found for later runs on the same one.
	tree   string
	memory memory
	known  baseline
	// awaited is the patience with which the known pass was waited for.
	awaited time.Duration
	// othersHang is true once this run has waited in vain for another's base pass.
	othersHang bool

	// These are nil unless the pass is running beside the delegate. It sends what it found, once, when it has let go of all it held.
	found  chan baseline
	cancel context.CancelCauseFunc
}

// baseline is the base pass of all the plan's checks, as far as it has been run.
type baseline struct {
	// Checks has the trials of each check, in the plan's order.
	Checks []verdict.Trials
	// Rounds counts the passes, and Confirmed the first checks that have run while nothing else did.
	Rounds, Confirmed int
}

// add returns the baseline with the trials of one more pass.
func (b baseline) add(trials []record.Trial, alone bool) baseline {
	b.Checks = slices.Clone(b.Checks)
	for i, trial := range trials {
		if i == len(b.Checks) {
			b.Checks = append(b.Checks, nil)
		}
		// A repeat that was cut short adds nothing to what is known.
		if !trial.Check.TimedOut || len(b.Checks[i]) == 0 {
			b.Checks[i] = append(slices.Clip(b.Checks[i]), trial)
		}
	}
	b.Rounds++
	if alone {
		b.Confirmed = max(b.Confirmed, len(trials))
	}
	return b
}

// isCutShort reports whether any check has never run to its end.
func (b baseline) isCutShort() bool {
	return slices.ContainsFunc(b.Checks, func(trials verdict.Trials) bool { return trials[0].Check.TimedOut })
}

func (v *Verifier) identifyBase() (err error) {
	v.base.tree, err = v.Copy.Fingerprint()
	if err != nil {
		return fmt.Errorf("identify the snapshot: %w", err)
	}
	v.base.memory = v.newMemory(v.base.tree)
	return nil
}

// BaseFingerprint identifies the files that the patches are checked on. It is empty if there is nothing to check.
func (v *Verifier) BaseFingerprint() string { return v.base.tree }

// StartBase begins the base pass in a second workspace, unless it is remembered.
// Checks that use the host's ports or services could disturb the delegate, so their base pass waits until it is needed.
func (v *Verifier) StartBase(ctx context.Context) {
	if v.base.tree == "" || len(v.Plan.Checks) == 0 || v.Recheck {
		return
	}
	if v.recallVariables() {
		v.base.known = v.recallBase()
	}
	if v.base.known.Rounds > 0 || !v.Site.ChecksCanRunAside() {
		return
	}
	ctx, v.base.cancel = context.WithCancelCause(ctx)
	found := make(chan baseline, 1)
	v.base.found = found
	// The pass learns the variables in a verifier of its own, and this one finds them remembered.
	aside := &Verifier{Setup: v.Setup, base: base{tree: v.base.tree, memory: v.base.memory}}
	go func() {
		known, err := aside.runBaseAside(ctx, nil, nil)
		if err != nil {
			// The pass is run again when it is needed, and then any trouble is reported.
			slog.Debug("the base pass beside the delegate was given up", "error", err)
		}
		found <- known
	}()
}

// stopBase ends a base pass that is still running, and waits until it has.
func (v *Verifier) stopBase() {
	if v.base.found != nil {
		v.base.cancel(context.Canceled)
		<-v.base.found
		v.base.found = nil
	}
}

// LeadBase runs the base pass in the verifier's own workspace, for runs that are about to start on the same base.
// None of them then has to, so the pass goes on even if one of them ends early. Call stop before any other use of the verifier.
func (v *Verifier) LeadBase(ctx context.Context) (stop func()) {
	if v.base.tree == "" || len(v.Plan.Checks) == 0 || !v.Site.ChecksCanRunAside() {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	inLine := make(chan struct{})
	markInLine := sync.OnceFunc(func() { close(inLine) })
	var running sync.WaitGroup
	running.Go(func() {
		defer markInLine()
		if _, err := v.runBaseAside(ctx, v.Copy, markInLine); err != nil {
			slog.Debug("the base pass for several runs was given up", "error", err)
		}
	})
	<-inLine
	return func() {
		cancel()
		running.Wait()
	}
}

// runBaseAside runs the base pass, unless another run on this base does. Of several, one runs it and the others find it remembered.
// The workspace must hold the base, and if it is nil a second one is taken. inLine, if set, hears that the pass has its place in line.
func (v *Verifier) runBaseAside(ctx context.Context, second *snapshot.Copy, inLine func()) (known baseline, err error) {
	unlock, err := v.baseLock().lock(ctx, inLine)
	if err != nil {
		return baseline{}, err
	}
	defer unlock()
	if inLine != nil {
		inLine()
	}
	if v.recallVariables() {
		if known := v.recallBase(); known.Rounds > 0 {
			return known, nil
		}
	}

	if second == nil {
		second, err = v.TakeSecond(ctx)
		if err != nil {
			return baseline{}, err
		}
		defer func() { v.keepAsSpare(second, known) }()
	}
	if !v.shell.searched {
		if err := v.searchVariables(ctx, second.Tree); err != nil {
			return baseline{}, err
		}
		if known := v.recallBase(); known.Rounds > 0 {
			return known, nil
		}
	}
	ran, err := v.runPass(ctx, second, pass{kind: record.BasePass, checks: v.Plan.Checks, ready: true, background: true})
	if err != nil {
		return baseline{}, err
	}
	known = baseline{}.add(ran.trials, false)
	v.rememberBase(known)
	return known, nil
}

// keepAsSpare holds on to the base pass's workspace if there will be a use for it, and otherwise frees it.
func (v *Verifier) keepAsSpare(second *snapshot.Copy, known baseline) {
	if v.mayUseSpares() && v.worthHurrying(known) {
		v.spares.add(second)
		return
	}
	// It holds no work, so nothing is lost if it cannot be freed.
	_ = second.Release()
}

// TakeSecond returns another workspace that holds the base, unless the project has changed. The caller releases it.
func (v *Verifier) TakeSecond(ctx context.Context) (*snapshot.Copy, error) {
	second, err := snapshot.Take(ctx, v.Ledger, v.Site, snapshot.Options{Under: v.Under, Rewind: workspace.Rewind{Commit: v.Copy.RewoundTo}})
	if err != nil {
		return nil, err
	}
	tree, err := second.Fingerprint()
	if err != nil || tree != v.base.tree {
		return nil, errors.Join(err, errors.New("the project has changed since the snapshot"), second.Release())
	}
	second.Idle()
	return second, nil
}

// compareWithBase gives each check its base pass. A failure there excuses the patch only once it has recurred alone.
func (q *inquiry) compareWithBase(ctx context.Context) error {
	q.forgetHastyBase()
	q.awaitBase()
	q.adoptBase()
	if err := q.confirmBase(ctx); err != nil {
		return err
	}
	for _, c := range q.Passes.Shown() {
		if c.FailsOnBase && len(c.Runners) == 0 {
			q.Warnings = append(q.Warnings, "the check already fails on the base, without this patch: "+text.Line(c.Command, 200))
		}
	}
	return ctx.Err()
}

// unconfirmed returns the checks that have yet to run alone on the base, as far as this patch needs them.
func (q *inquiry) unconfirmed() []check.Check {
	checks := q.Plan.Checks
	if q.base.known.Rounds > 0 {
		checks = q.checksUpTo(verdict.Checked.LeansOnBase)
	}
	if len(checks) <= q.base.known.Confirmed {
		return nil
	}
	return checks
}

// confirmBase runs the unconfirmed checks on the base, unless another run does so meanwhile.
func (q *inquiry) confirmBase(ctx context.Context) error {
	if len(q.unconfirmed()) == 0 {
		return nil
	}
	unlock := q.awaitOthersOnBase(ctx)
	defer unlock()
	if theirs := q.recallBeyond(q.base.known); theirs.Rounds > 0 {
		q.base.known = theirs
		q.adoptBase()
	}
	checks := q.unconfirmed()
	if len(checks) == 0 {
		return nil
	}
	return q.repeatBase(ctx, checks)
}

// awaitOthersOnBase waits for another run's pass on this base, and keeps others waiting until unlock is called.
// If the wait fails or lasts too long, the run goes on without, which at worst repeats a pass.
func (q *inquiry) awaitOthersOnBase(ctx context.Context) (unlock func()) {
	if q.base.othersHang {
		return func() {}
	}
	// Where passes take turns, the other pass may wait long for its own. It is then no pass beside a delegate, so it has a limit.
	if q.Site.ChecksCanRunAside() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 2*q.patience)
		defer cancel()
	}
	unlock, err := q.baseLock().lock(ctx, func() { q.Emit(record.Begin(record.AwaitBase)) })
	if err != nil {
		return func() {}
	}
	return unlock
}

// forgetHastyBase drops a base pass that was cut short because an earlier patch failed at once, as with a syntax error.
// This patch's pass took longer, so the base deserves more time too.
func (q *inquiry) forgetHastyBase() {
	if q.base.known.isCutShort() && q.patience > q.base.awaited+q.base.awaited/2 {
		q.base.known = baseline{}
	}
	if q.base.known.Rounds == 0 {
		q.base.awaited = q.patience
	}
}

// awaitBase takes what the pass beside the delegate has found. One that hangs is cut short, and its other tests stay unknown.
func (q *inquiry) awaitBase() {
	if q.base.found == nil {
		// Another run may have been on this base since this one began.
		if q.base.known.Rounds == 0 {
			q.base.known = q.recallBase()
		}
		return
	}
	if len(q.base.found) == 0 {
		q.Emit(record.Begin(record.AwaitBase))
	}
	giveUp := time.AfterFunc(q.patience, func() { q.base.cancel(errOutOfPatience) })
	q.base.known = <-q.base.found
	q.base.othersHang = !giveUp.Stop() && q.base.known.Rounds == 0
	q.base.found = nil
	q.base.cancel(nil)
}

// repeatBase runs some of the checks on the base, alone and in the run's own workspace.
func (q *inquiry) repeatBase(ctx context.Context, checks []check.Check) error {
	known := q.base.known
	q.holdsPatch = false
	again := pass{kind: record.BasePass, checks: checks, round: known.Rounds, limit: q.patience, aloneWithin: q.patience}
	if q.base.othersHang {
		// The pass that hangs would not end in that time either.
		again.aloneWithin = time.Millisecond
	}
	ran, err := q.runPass(ctx, q.Copy, again)
	if err != nil {
		return err
	}
	q.base.known = known.add(ran.trials, true)
	q.rememberBase(q.base.known)
	q.adoptBase()
	return nil
}

// adoptBase puts what is known of the base beside the patched pass.
func (q *inquiry) adoptBase() {
	for i, trials := range q.base.known.Checks {
		q.Passes.Checks[i].Base = trials
	}
	q.findRenames()
}
