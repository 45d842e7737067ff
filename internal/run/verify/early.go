package verify

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/sandbox/toolchain"
)

// leastTestRun is the time of a test run below which there is too little to gain from hurrying.
const leastTestRun = 500 * time.Millisecond

// early holds passes of one patch that run before their turn, in spare workspaces and at low priority.
// They only save time. An inquiry takes the same steps with them as without, and runs itself whatever they fail to give.
type early struct {
	patch *patch.Patch
	// dir holds their output, until an inquiry takes it.
	dir  string
	base baseline

	ctx     context.Context //nolint:containedctx // Passes are started from several places, and all end together.
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu sync.Mutex
	// budget is nil once the patch is final, since nothing is thrown away then.
	budget *budget
	passes map[record.Pass]*earlyPass
}

// earlyPass is one of them. Its outcome and error are set once done is closed.
type earlyPass struct {
	// patch makes the tree that it runs on.
	patch  *patch.Patch
	done   chan struct{}
	cancel context.CancelFunc
	ran    outcome
	err    error
}

// earlyWork runs a pass with a verifier whose workspace is a spare one.
type earlyWork func(context.Context, *Verifier) (outcome, error)

// mayUseSpares reports whether passes may run early: they would touch nothing that the user or the delegate also uses.
func (v *Verifier) mayUseSpares() bool {
	site := v.Site
	sharesNothing := site.ChecksCanRunAside() && !site.ChecksReachServices() && len(site.Settings.AllowWrite) == 0
	return sharesNothing && site.Settings.Checks.RunAhead() && v.base.tree != "" && !v.Recheck
}

// hasOneWarmCache reports whether a pass that runs beside another would have to compile the project's dependencies again.
// Without mounts, each pass sees its caches at a path of its own.
func (v *Verifier) hasOneWarmCache() bool {
	compiles := func(c check.Check) bool { return toolchain.CompilesDependencies(filepath.Join(v.Copy.Tree, c.Dir)) }
	return v.Site.Enforcer.Relocates() && slices.ContainsFunc(v.Plan.Checks, compiles)
}

// freeWarmCache ends the run's unfinished passes that are of no use to the patched one, if it needs their caches.
// The base pass then runs after it.
func (v *Verifier) freeWarmCache() {
	if !v.hasOneWarmCache() {
		return
	}
	if len(v.base.found) == 0 {
		v.stopBase()
	}
	v.stopping.Wait()
}

// worthHurrying reports whether the base pass is known, and took long enough for a pass to be started early or narrowed.
func (v *Verifier) worthHurrying(known baseline) bool {
	return v.Site.Settings.Checks.RunAhead() && known.took() >= leastTestRun && !known.isCutShort()
}

// took is how long the first pass of the checks took.
func (b baseline) took() time.Duration {
	var sum time.Duration
	for _, trials := range b.Checks {
		sum += trials[0].Check.Took()
	}
	return sum
}

// isFor reports whether these are the passes of that very patch. It is false for nil.
func (e *early) isFor(p *patch.Patch) bool { return e != nil && e.patch.Equal(p) }

// start begins a pass on base + tree, unless it has been begun or the budget has no room for it.
func (e *early) start(kind record.Pass, tree *patch.Patch, v *Verifier, work earlyWork) {
	e.mu.Lock()
	defer e.mu.Unlock()
	allowance := e.budget
	if e.passes[kind] != nil || (allowance != nil && !allowance.reserve()) {
		return
	}
	ctx, cancel := context.WithCancel(e.ctx)
	p := &earlyPass{patch: tree, done: make(chan struct{}), cancel: cancel}
	e.passes[kind] = p
	if allowance != nil {
		work = e.withinBudget(work, allowance)
	}
	aside := &Verifier{Setup: v.Setup, base: base{tree: v.base.tree, known: e.base}}
	aside.Bundle = e.dir
	aside.Emit = func(record.Event) {}
	e.running.Go(func() {
		defer close(p.done)
		defer cancel()
		p.ran, p.err = aside.runInSpare(ctx, work)
		slog.Debug("an early pass is over", "pass", kind, "error", p.err)
		if allowance == nil {
			return
		}
		allowance.settle(p.ran.took)
		if kind == record.PatchedPass && p.err == nil && p.ran.passed() {
			allowance.learn(p.ran.took)
		}
	})
}

// withinBudget returns work that ends once it has taken the whole budget by itself, unless the patch is final by then.
// Unfinished code may loop for ever, and the delegate may leave it so for a long time.
func (e *early) withinBudget(work earlyWork, allowance *budget) earlyWork {
	return func(ctx context.Context, v *Verifier) (outcome, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		overrun := time.AfterFunc(allowance.longestPass(), func() {
			if !e.isFinal() {
				slog.Debug("an early pass has overrun the budget")
				allowance.spendAll()
				cancel()
			}
		})
		defer overrun.Stop()
		return work(ctx, v)
	}
}

func (v *Verifier) runInSpare(ctx context.Context, work earlyWork) (outcome, error) {
	spare, err := v.spares.get(ctx, v.TakeSecond)
	if err != nil {
		return outcome{}, err
	}
	defer v.spares.put(spare)
	v.Copy = spare
	// The run's own workspace holds whatever the delegate has made of the scripts.
	v.Plan = v.Plan.In(spare.Tree)
	return work(ctx, v)
}

// runPatched is the work of the patched pass. Once the patch is split, it starts the passes of its test edits too.
func (e *early) runPatched(ctx context.Context, v *Verifier) (outcome, error) {
	q := &inquiry{Verifier: v, patch: e.patch}
	if err := q.follow(ctx); err != nil {
		return outcome{}, err
	}
	if err := q.readyPatched(ctx, filepath.Join(e.dir, "split")); err != nil {
		return outcome{}, err
	}
	e.startTestEdits(q)
	return q.runPatchedHere(ctx, q.patchedPass().early())
}

// startTestEdits begins the passes that the test edits of q's patch may call for.
func (e *early) startTestEdits(q *inquiry) {
	if q.hasOneWarmCache() {
		return
	}
	split := q.split
	start := func(p pass) {
		e.start(p.kind, p.patch, q.Verifier, func(ctx context.Context, v *Verifier) (outcome, error) {
			return v.runNarrowed(ctx, p.early(), split.Paths, e.base)
		})
	}
	if split.Original != nil {
		start(pass{kind: record.OriginalPass, patch: split.Original, checks: q.Plan.Checks})
	}
	if q.mayProve() {
		start(pass{kind: record.NewTestsPass, patch: split.Tests, checks: q.Plan.Checks})
	}
}

// makeFinal lifts the budget, because the delegate has delivered this patch.
func (e *early) makeFinal() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.budget = nil
}

func (e *early) isFinal() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.budget == nil
}

// find returns the pass of that kind, or nil if there is none.
func (e *early) find(kind record.Pass) *earlyPass {
	if e == nil {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.passes[kind]
}

// stop ends the passes, and waits until they have let go of all that they held.
func (e *early) stop() {
	e.cancel()
	e.running.Wait()
	// The workspace's next use clears what this leaves.
	_ = os.RemoveAll(e.dir)
}

// dropEarly ends the early passes. A test may take a moment to stop, so only Close waits for that.
func (v *Verifier) dropEarly() {
	if e := v.early; e != nil {
		v.early = nil
		e.cancel()
		v.stopping.Go(e.stop)
	}
}

// Close ends whatever still runs beside the run's own workspace, and frees what that held.
func (v *Verifier) Close() {
	v.stopBase()
	v.dropEarly()
	v.dropFurther()
	v.stopping.Wait()
	v.spares.release()
}
