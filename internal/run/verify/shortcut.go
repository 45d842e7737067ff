package verify

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/locum/locum/internal/check/narrow"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/verdict"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/lists"
)

// A shortcut is a pass that ran early, or on fewer tests. This file decides when one may stand for the plain pass.

// hurry keeps the early passes if they are this patch's, and starts those of its test edits beside the patched pass.
func (q *inquiry) hurry(ctx context.Context) {
	run := q.run
	if run.early == nil {
		known := run.peekBase(nil)
		if q.split.Tests == nil || !run.mayUseSpares() || !run.worthHurrying(known) {
			return
		}
		e, err := run.newEarly(ctx, known, nil)
		if err != nil {
			slog.Debug("the passes cannot run side by side", "error", err)
			return
		}
		run.early = e
	}
	run.early.makeFinal()
	run.early.startTestEdits(q)
}

// takeEarly waits for the early run of a pass, and returns its outcome if that is as good as one from the run's own workspace.
func (q *inquiry) takeEarly(ctx context.Context, p pass) (outcome, bool) {
	e := q.run.early
	started := e.find(p.kind)
	if started == nil || p.round > 0 {
		return outcome{}, false
	}
	for _, c := range p.checks {
		q.Emit(record.Event{Kind: record.CheckEvent, Pass: p.kind, Text: c.Command})
	}
	// Its priority cannot be raised, so on a busy machine it is quicker to start again.
	giveUp := time.AfterFunc(2*e.base.took()+leastPatience, started.cancel)
	defer giveUp.Stop()
	<-started.done

	ran := started.ran
	if started.err != nil || ctx.Err() != nil || len(ran.trials) < len(p.checks) {
		return outcome{}, false
	}
	ran.trials = slices.Clone(ran.trials[:len(p.checks)])
	timedOut := slices.ContainsFunc(ran.trials, func(t record.Trial) bool { return t.Check.TimedOut })
	if timedOut || (!ran.passed() && wasStarved(ran.took, e.base.took())) {
		return outcome{}, false
	}
	if err := q.takeLogs(p.kind, &ran); err != nil {
		slog.Debug("an early pass cannot be used", "error", err)
		return outcome{}, false
	}
	return ran, true
}

// wasStarved reports whether a pass at low priority took so much longer than usual that a test in it may have failed for that alone.
func wasStarved(took, usual time.Duration) bool { return took > usual+usual/2 }

// withRepeat returns the trials with one more, which ran alone. That replaces an early trial which it shows to have been starved.
func withRepeat(trials verdict.Trials, repeat record.Trial) verdict.Trials {
	if len(trials) == 1 && trials[0].Check.Early && wasStarved(trials[0].Check.Took(), repeat.Check.Took()) {
		return verdict.Trials{repeat}
	}
	return append(trials, repeat)
}

// takeLogs copies the output of an early pass into the bundle.
func (q *inquiry) takeLogs(kind record.Pass, ran *outcome) error {
	var steps []*record.Check
	for i := range ran.setup {
		steps = append(steps, &ran.setup[i])
	}
	for i := range ran.trials {
		steps = append(steps, &ran.trials[i].Check)
	}
	for i, step := range steps {
		log := q.logFile(kind, i+1, 0)
		if err := dirs.CopyFile(step.Log, log); err != nil {
			return fmt.Errorf("keep the check's output: %w", err)
		}
		step.Log = log
	}
	return nil
}

// runTestEdits runs a pass of the original or the new tests, by a shortcut if there is a sound one.
func (q *inquiry) runTestEdits(ctx context.Context, p pass) (outcome, error) {
	ran, found := q.takeEarly(ctx, p)
	if !found {
		var err error
		ran, err = q.runNarrowed(ctx, p, q.split.Paths, q.base.known)
		if err != nil {
			return ran, err
		}
	}
	switch {
	case len(ran.omitted) == 0:
		return ran, nil
	case p.kind == record.OriginalPass && q.canComplete(ran):
		return q.complete(ran), nil
	case p.kind == record.NewTestsPass && q.showsNewTests(ran):
		return ran, nil
	}
	return q.runPass(ctx, q.Copy, p)
}

// runNarrowed runs a pass without the tests that it has no need of. edited are the files that hold test edits.
func (v *Verifier) runNarrowed(ctx context.Context, p pass, edited []string, known baseline) (outcome, error) {
	if !v.worthHurrying(known) {
		return v.runPass(ctx, v.Copy, p)
	}
	if err := reset(ctx, v.Copy, p.patch); err != nil {
		return outcome{}, err
	}
	in := narrow.Input{Tree: v.Copy.Tree, Edited: edited}
	for _, trials := range known.Checks {
		in.Base = append(in.Base, trials[0].Report)
	}
	omit := narrow.Unaffected
	if p.kind == record.NewTestsPass {
		omit = narrow.Unedited
	}
	omitted, err := omit(in)
	// After a failure the tree is half narrowed, and the pass makes it whole again.
	p.ready = err == nil
	p.narrowed = len(omitted) > 0
	ran, err := v.runPass(ctx, v.Copy, p)
	ran.omitted = omitted
	return ran, err
}

// canComplete reports whether the patched pass can speak for the tests that a pass of the original ones left out.
func (q *inquiry) canComplete(ran outcome) bool {
	unexplained := func(t record.Trial) bool {
		return t.Check.TimedOut || (!t.Check.Passed && len(t.Report.Faults) == 0 && !slices.ContainsFunc(t.Report.Tests, hasFailed))
	}
	// A test that rewrites files can reach into another package after all.
	return !q.rewroteFiles && len(ran.trials) > 0 && !slices.ContainsFunc(ran.trials, unexplained)
}

// complete adds those tests as the patched pass found them, which ran the same code and the same tests.
func (q *inquiry) complete(ran outcome) outcome {
	for i := range ran.trials {
		trial := &ran.trials[i]
		repeats := q.Passes.Checks[i].Patched
		patched := repeats[len(repeats)-1]
		others := lists.Filter(patched.Report.Tests, ran.omitted.Has)
		trial.Report.Tests = slices.Concat(slices.DeleteFunc(slices.Clone(trial.Report.Tests), ran.omitted.Has), others)
		slices.SortFunc(trial.Report.Tests, record.CompareTests)
		if slices.ContainsFunc(others, hasFailed) {
			trial.Check.Passed = false
			trial.Check.ExitCode = patched.Check.ExitCode
		}
	}
	return ran
}

// showsNewTests reports whether a narrowed pass has left out no added test, and got as far as its runners.
func (q *inquiry) showsNewTests(ran outcome) bool {
	for i, trial := range ran.trials {
		c := q.Passes.Checks[i].Aligned(q.Passes.Renames)
		neverStarted := trial.Check.JudgedWhole() && !c.Shown().JudgedWhole()
		if neverStarted || slices.ContainsFunc(c.AddedTests(), ran.omitted.Has) {
			return false
		}
	}
	return true
}

func hasFailed(t record.Test) bool { return t.Outcome == record.TestFailed }
