package verify

import (
	"context"
	"errors"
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

// errShortcutMisled ends an inquiry in which a shortcut has shown a failure that a plain pass does not.
var errShortcutMisled = errors.New("a shortcut has shown a failure that does not recur")

// hurry keeps the early passes if they are this patch's, and starts those of its test edits beside the patched pass.
func (q *inquiry) hurry(ctx context.Context) {
	run := q.run
	if run.early == nil {
		if q.plain || q.split.Tests == nil || !run.mayUseSpares() {
			return
		}
		known := run.peekBase(nil)
		if q.isWide {
			known = q.recallBase()
		}
		if !run.worthHurrying(known) {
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
	if started == nil || p.round > 0 || !started.patch.Equal(p.patch) {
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

// misled reports whether the first of the trials took a shortcut, and has a failure that its plain repeat lacks.
// Low priority or the lack of other tests may have caused that, so it does not show that the patch is flaky.
func misled(trials verdict.Trials) bool {
	first := trials[0]
	repeat := trials[len(trials)-1]
	tookShortcut := first.Check.Early || first.Check.Narrowed
	if !tookShortcut || first.Check.Passed {
		return false
	}
	isGone := func(t record.Test) bool { return hasFailed(t) && !hasFailed(repeat.Report.Find(t)) }
	return repeat.Check.Passed || slices.ContainsFunc(first.Report.Tests, isGone)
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
	if q.plain || p.round > 0 {
		return q.runPass(ctx, q.Copy, p)
	}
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
	case brokeByNarrowing(ran):
		// Such a pass stands for nothing.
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

// brokeByNarrowing reports whether a pass has a fault that the lack of tests may have caused.
func brokeByNarrowing(ran outcome) bool {
	return slices.ContainsFunc(ran.trials, func(t record.Trial) bool { return slices.ContainsFunc(t.Report.Faults, ran.omitted.MayCause) })
}

// canComplete reports whether the patched pass can speak for the tests that a pass of the original ones left out.
func (q *inquiry) canComplete(ran outcome) bool {
	// A test that rewrites files can reach into another package after all.
	if q.rewroteFiles || len(ran.trials) == 0 {
		return false
	}
	for i, trial := range ran.trials {
		explained := len(trial.Report.Faults) > 0 || slices.ContainsFunc(trial.Report.Tests, hasFailed)
		if trial.Check.TimedOut || (!trial.Check.Passed && !explained) || castsLoneDoubt(trial, q.Passes.Checks[i], ran.omitted) {
			return false
		}
	}
	return true
}

// castsLoneDoubt reports whether a narrowed trial would count against the test edits without a repeat on the whole tree.
// A test can read the files of other packages' tests, and fail, skip or lose its cases without them.
func castsLoneDoubt(narrowed record.Trial, c verdict.Checked, omitted narrow.Omitted) bool {
	if len(c.Base) == 0 {
		return true
	}
	patched := c.Patched[len(c.Patched)-1]
	return slices.ContainsFunc(c.Base[0].Report.Tests, func(onBase record.Test) bool {
		unbuilt := func(f record.Fault) bool { return f.Kind == record.DidNotBuild && f.Suite == onBase.Suite }
		if omitted.Has(onBase) || slices.ContainsFunc(narrowed.Report.Faults, unbuilt) {
			return false
		}
		found := narrowed.Report.Find(onBase).Outcome
		isRepeated := found == record.TestFailed && onBase.Outcome == record.TestPassed
		return found != record.TestPassed && found != patched.Report.Find(onBase).Outcome && !isRepeated
	})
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
