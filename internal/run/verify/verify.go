// Package verify gathers the evidence for a verdict, by running the checks on up to four trees. It judges nothing.
//
//	base            the project without the patch, while the delegate works, or as remembered
//	patched         what the user would get
//	original tests  the patch's code under the user's own tests, if the patch edits those
//	new tests       the patch's tests without its code, if it adds any
package verify

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/check/edits"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/run/snapshot"
	"github.com/locum/locum/internal/run/verdict"
)

// Setup is what stays the same for all the patches of one run.
type Setup struct {
	Ledger *ledger.Ledger
	Site   confine.Site
	// Copy is the run's workspace, which nothing has touched yet. Under names the runs whose patches are part of its base.
	Copy  *snapshot.Copy
	Under []string
	Plan  check.Plan
	// Policy says which doubts are worth another pass.
	Policy verdict.Policy
	// ExpectsPatch is false for a run that only answers, and so has no base to compare with.
	ExpectsPatch bool
	// Recheck is for a patch that has its verdict. Only the patched pass runs, and after a failure the base.
	Recheck bool
	// Bundle is the run's folder, which gets the checks' output.
	Bundle string
	// Timeout bounds each check.
	Timeout time.Duration
	Emit    record.Watcher
	// Group is the id of the race or team that the run belongs to, if any.
	Group string

	// The rest is filled in by the verifier.
	shell  shell
	spares *spares
}

// Verifier checks the patches of one run, one at a time.
type Verifier struct {
	Setup
	base base
	// early is nil unless passes of the newest patch have been started before their turn. stopping waits for those of older ones.
	early    *early
	stopping sync.WaitGroup
	// further is nil unless the base pass of a patch's further checks has been started before its turn.
	further *furtherBase
	// judged is the patch that was verified last, or nil.
	judged *patch.Patch
	// brokenBuilds are left out of that patch's passes, because they already fail on the base.
	brokenBuilds []check.Check
}

// Result is what the checks showed about one patch.
type Result struct {
	Passes    verdict.Passes
	TestEdits TestEdits
	Warnings  []string
}

// New returns the verifier of a run. The caller closes it.
func New(setup Setup) (*Verifier, error) {
	v := &Verifier{Setup: setup}
	v.shell = newShell()
	v.spares = newSpares()
	if setup.Plan.Empty() || !setup.ExpectsPatch {
		return v, nil
	}
	return v, v.identifyBase()
}

// inquiry is the work on one patch.
type inquiry struct {
	*Verifier
	Result
	// run is the run's verifier. isWide is true if the patch calls for further checks, and so has a verifier of its own.
	run    *Verifier
	isWide bool
	patch  *patch.Patch
	split  *edits.Split
	// plain is true if no shortcut may be taken.
	plain bool
	// holdsPatch is true while the workspace is known to hold exactly base + patch. Any pass may rewrite its files.
	holdsPatch bool
	// rewroteFiles is true unless the patched pass is known to have left the sources as they were.
	rewroteFiles bool
	// patience is how long anything is waited for. It follows from the time that the patched pass took.
	patience time.Duration
}

// Verify runs the passes that a verdict on p needs. With an error, the result has what was found until then.
func (v *Verifier) Verify(ctx context.Context, p *patch.Patch) (Result, error) {
	if err := v.learnVariables(ctx); err != nil {
		return Result{}, err
	}
	v.judged = p
	if !v.early.isFor(p) {
		v.dropEarly()
	}
	v.freeWarmCache()
	found, err := v.inquire(ctx, &inquiry{Verifier: v, run: v, patch: p})
	if errors.Is(err, errShortcutMisled) {
		return v.inquire(ctx, &inquiry{Verifier: v, run: v, patch: p, plain: true})
	}
	return found, err
}

// inquire gathers q's evidence, and ends the early passes that it had no use for.
func (v *Verifier) inquire(ctx context.Context, q *inquiry) (Result, error) {
	scratch := filepath.Join(v.Bundle, "split")
	defer os.RemoveAll(scratch)
	v.brokenBuilds = nil
	err := q.gather(ctx, scratch)
	// An early pass may still be reading the split.
	v.dropEarly()
	v.dropFurther()
	v.stopping.Wait()
	return q.Result, err
}

func (q *inquiry) gather(ctx context.Context, scratch string) error {
	if err := q.follow(ctx); err != nil || len(q.Plan.Checks) == 0 {
		return err
	}
	if err := q.runPatched(ctx, scratch); err != nil {
		return err
	}
	// Without a patch there is nothing to compare, and after a failed install no check has run.
	if q.patch.Empty() || len(q.Passes.Checks) == 0 {
		return nil
	}
	if q.Recheck && !slices.ContainsFunc(q.Passes.Shown(), func(c record.Check) bool { return !c.Passed }) {
		return nil
	}
	if err := q.extendBase(ctx); err != nil {
		return err
	}
	if err := q.compareWithBase(ctx); err != nil {
		return err
	}
	q.noteLeftOut()
	if err := q.repeatNewFailures(ctx); err != nil {
		return err
	}
	if q.Recheck || len(q.checksUpTo(verdict.Checked.Hopeless)) > 0 {
		return nil
	}
	if err := q.findSpecialCases(ctx); err != nil {
		return err
	}
	if err := q.runOriginalTests(ctx); err != nil {
		return err
	}
	if err := q.seekFlakesOnBase(ctx); err != nil {
		return err
	}
	return q.runNewTests(ctx)
}

// runPatched runs the checks on exactly base + patch, unless that has been done ahead.
func (q *inquiry) runPatched(ctx context.Context, scratch string) error {
	q.Emit(record.Begin(record.Clean))
	if err := q.readyPatched(ctx, scratch); err != nil {
		return err
	}
	q.noteAbsentSubmodules()
	q.hurryFurther(ctx)
	q.hurry(ctx)
	var err error
	ran, wasEarly := q.takeEarly(ctx, q.patchedPass())
	if !wasEarly {
		ran, err = q.runPatchedHere(ctx, q.patchedPass())
	}
	if err == nil {
		ran, err = q.excuseSetup(ctx, ran)
	}
	q.patience = 2*ran.took + leastPatience
	q.Passes.Setup = ran.setup
	q.Passes.Unchecked = append(q.Passes.Unchecked, ran.stale...)
	q.Warnings = append(q.Warnings, ran.hints...)
	q.Warnings = append(q.Warnings, q.Site.ExplainRefusal(ran.stoppedBy.DeniedHosts)...)
	for i, trial := range ran.trials {
		q.Passes.Checks = append(q.Passes.Checks, verdict.Checked{
			Patched: verdict.Trials{trial}, StopsAtFailure: q.Plan.StopsAtFailure(q.Plan.Checks[i]), Withheld: ran.withheld,
			Gate: q.Plan.Checks[i].Gate, Lacks: lacks(q.Plan.Checks[i], ran), Wants: ran.wants[i],
		})
	}
	if err != nil {
		return err
	}
	if ran.passed() {
		q.Warnings = append(q.Warnings, ran.rewrites...)
	}
	q.rewroteFiles = len(ran.rewrites) > 0
	q.holdsPatch = wasEarly || !q.rewroteFiles
	return ctx.Err()
}

// readyPatched makes the workspace hold exactly base + patch, and while that tree is at hand splits the patch.
func (q *inquiry) readyPatched(ctx context.Context, scratch string) error {
	if err := reset(ctx, q.Copy, q.patch); err != nil {
		return err
	}
	return q.separate(ctx, scratch)
}

func (q *inquiry) patchedPass() pass {
	return pass{kind: record.PatchedPass, patch: q.patch, checks: q.Plan.Checks, ready: true}
}

// runPatchedHere runs that pass in the verifier's own workspace, and sees what it has rewritten there.
func (q *inquiry) runPatchedHere(ctx context.Context, p pass) (outcome, error) {
	ran, err := q.runPass(ctx, q.Copy, p)
	if err == nil {
		ran.rewrites = q.rewrites(ctx, q.patch)
	}
	return ran, err
}

// repeatNewFailures runs a failure again, alone, before it may blame the patch.
func (q *inquiry) repeatNewFailures(ctx context.Context) error {
	doubted := q.checksUpTo(verdict.Checked.BlamesPatch)
	if len(doubted) == 0 {
		return nil
	}
	q.holdsPatch = false
	ran, err := q.runPass(ctx, q.Copy, pass{kind: record.PatchedPass, patch: q.patch, checks: doubted, round: 1, aloneWithin: q.patience})
	if err != nil {
		return err
	}
	for i, trial := range ran.trials {
		c := &q.Passes.Checks[i]
		c.Patched = append(c.Patched, trial)
		if misled(c.Patched) {
			return errShortcutMisled
		}
	}
	return nil
}

// seekFlakesOnBase tries the base a few more times, to see whether what is flaky on the patch's code is flaky there too.
func (q *inquiry) seekFlakesOnBase(ctx context.Context) error {
	for range flakeTries {
		flaky := q.checksUpTo(func(c verdict.Checked) bool { return c.HasNewFlake(q.Policy) })
		if len(flaky) == 0 {
			break
		}
		if err := q.repeatBase(ctx, flaky); err != nil {
			return err
		}
	}
	return nil
}

// checksUpTo returns the plan's checks as far as the last that is wanted, since a check may need what an earlier one built.
func (q *inquiry) checksUpTo(wanted func(verdict.Checked) bool) []check.Check {
	for i, c := range slices.Backward(q.Passes.Checks) {
		if wanted(c.Aligned(q.Passes.Renames)) {
			return q.Plan.Checks[:i+1]
		}
	}
	return nil
}

func reset(ctx context.Context, c *snapshot.Copy, p *patch.Patch) error {
	if err := c.Reset(ctx, p); err != nil {
		return fmt.Errorf("ready the workspace for checks: %w", err)
	}
	return nil
}
