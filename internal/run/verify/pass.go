package verify

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/check/narrow"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/run/snapshot"
	"github.com/locum/locum/internal/run/verdict"
)

// errOutOfPatience ends a pass that has taken much longer than the patched one.
var errOutOfPatience = errors.New("the pass took too long")

// pass is one run of some checks on one tree.
type pass struct {
	kind record.Pass
	// patch makes the tree from the base. It is nil for the base itself.
	patch *patch.Patch
	// ready is true when the workspace already holds exactly that tree.
	ready bool
	// setup has steps that come before those which the patch calls for.
	setup []setupStep
	// checks are the plan's, or its first few.
	checks []check.Check
	// after counts the plan's checks that come before them, in a pass that leaves those out.
	after int
	// round counts the earlier passes of this kind for this patch.
	round int
	// limit, if set, bounds the checks together. Those that it cuts short count as out of time.
	limit time.Duration
	// aloneWithin, if set, is how long to wait for the project's other passes to end, so that none overlaps this one.
	aloneWithin time.Duration
	// background is true for a pass that may run while the delegate works. It sends no events, and takes none of the host's ports.
	background bool
	// isEarly marks one that also gives way to all other work, and narrowed one from whose tree tests have been taken.
	isEarly, narrowed bool
	// explained is true for a base pass whose lacks are looked into, as those of a patched pass always are.
	explained bool
}

// early returns the pass as it runs before its turn.
func (p pass) early() pass {
	p.background = true
	p.isEarly = true
	return p
}

// outcome is what came of a pass.
type outcome struct {
	setup []record.Check
	// trials has one for each check that was reached, in order.
	trials []record.Trial
	// stoppedBy is the install that failed, or the check that ran out of patience, if either kept later checks from running.
	stoppedBy record.Check
	// failedStep is the set-up step that failed, if one did.
	failedStep setupStep
	// hints name the exceptions that failures seem to call for, and withheld the sorted IDs of the tests that showed them.
	hints, withheld []string
	// wants has what each check lacked, by its place in the pass.
	wants map[int][]verdict.Want
	// stale are the changed files that the checks saw only through an older install or build.
	stale []verdict.Unchecked
	took  time.Duration
	// rewrites warn of the files that a patched pass changed, and omitted are the tests that a narrowed pass left out.
	rewrites []string
	omitted  narrow.Omitted
}

// passed reports whether every step that ran has passed.
func (o outcome) passed() bool {
	failed := func(t record.Trial) bool { return !t.Check.Passed }
	return o.stoppedBy.Command == "" && !slices.ContainsFunc(o.trials, failed)
}

// runPass runs a pass in a workspace. Nothing that its code writes outlives it, unless it is on the user's own files.
func (v *Verifier) runPass(ctx context.Context, c *snapshot.Copy, p pass) (outcome, error) {
	if !p.ready {
		if err := reset(ctx, c, p.patch); err != nil {
			return outcome{}, err
		}
	}
	endTurn, err := v.awaitTurn(ctx, p)
	if err != nil {
		return outcome{}, err
	}
	defer endTurn()
	caches, err := c.BeginPass(ctx)
	if err != nil {
		return outcome{}, fmt.Errorf("ready the checks' caches: %w", err)
	}

	began := time.Now()
	result, err := v.runSteps(ctx, c, caches.Workspace(), p)
	result.took = time.Since(began)
	// Caches that cannot be kept only make a later pass slower.
	_ = caches.End(p.kind == record.BasePass && err == nil && !result.stoppedBy.TimedOut)
	return result, err
}

// runSteps installs and builds what the pass's patch needs, and then runs its checks.
func (v *Verifier) runSteps(ctx context.Context, c *snapshot.Copy, w confine.Workspace, p pass) (outcome, error) {
	result := outcome{wants: map[int][]verdict.Want{}}
	if err := v.readyGit(ctx, w); err != nil {
		return result, err
	}
	setup, built, err := v.setupFor(c, p.patch)
	if err != nil {
		return result, err
	}
	setup = slices.Concat(p.setup, setup)
	for i, install := range setup {
		trial, err := v.runStep(ctx, c, step{Check: install.Check, pass: p, workspace: w, setup: true, number: p.after + i + 1}, &result)
		if err != nil {
			return result, err
		}
		result.setup = append(result.setup, trial.Check)
		if !trial.Check.Passed {
			result.stoppedBy = trial.Check
			result.failedStep = install
			return result, nil
		}
	}

	if p.limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, p.limit, errOutOfPatience)
		defer cancel()
	}
	for i, next := range p.checks {
		trial, err := v.runCheck(ctx, c, step{Check: next, pass: p, workspace: w, number: len(setup) + p.after + i + 1}, &result)
		if errors.Is(err, errOutOfPatience) {
			trial.Check.TimedOut = true
			result.trials = append(result.trials, trial)
			result.stoppedBy = trial.Check
			return result, nil
		}
		if err != nil || result.stoppedBy.Setup {
			return result, err
		}
		result.trials = append(result.trials, trial)
	}
	result.stale = v.staleFiles(c, p.patch, built)
	return result, nil
}

// step is one command in one pass.
type step struct {
	check.Check
	pass      pass
	workspace confine.Workspace
	// setup marks an install, which reaches the registries. fetch marks one that downloads what the check with its number lacked.
	setup, fetch bool
	// number is its place in the pass, from 1.
	number int
}

// runStep runs a step in the workspace as it stands. What a failure of the patched pass was denied goes into the outcome.
func (v *Verifier) runStep(ctx context.Context, c *snapshot.Copy, s step, into *outcome) (record.Trial, error) {
	if !s.pass.background {
		v.Emit(record.Event{Kind: record.CheckEvent, Pass: s.pass.kind, Text: s.Command, Again: s.pass.round > 0})
	}
	policy := v.Site.ForCheck(s.workspace)
	if s.setup {
		policy = v.Site.ForSetup(s.workspace)
	}
	policy.LeavesPortsFree = s.pass.background
	policy.LowPriority = s.pass.isEarly
	box, err := v.Site.Open(policy)
	if err != nil {
		return record.Trial{}, err
	}
	defer box.Close()
	log := v.logFile(s.pass.kind, s.number, s.pass.round)
	if s.fetch {
		log = strings.TrimSuffix(log, ".log") + "-fetch.log"
	}
	if err := os.MkdirAll(filepath.Dir(log), 0o700); err != nil {
		return record.Trial{}, fmt.Errorf("keep the check's output: %w", err)
	}

	confined := s.Check
	confined.Command = box.Rewrite(s.Command)
	options := check.RunOptions{Tree: c.Tree, Log: log, Timeout: v.Timeout, Reports: v.Site.Settings.Checks.Reports, Mask: v.masker()}
	trial, err := check.Run(ctx, box, confined, options)
	trial = s.label(trial)
	trial.Check.DeniedHosts = box.DeniedHosts(trial.Check.Excerpt)
	if err != nil || (s.pass.kind != record.PatchedPass && !s.pass.explained) {
		return trial, err
	}
	if !s.setup {
		into.wants[len(into.trials)] = v.wants(box, s.Check, trial)
	}
	if trial.Check.Passed {
		return trial, nil
	}
	hints, withheld, err := v.remedies(box, trial)
	into.hints = append(into.hints, hints...)
	into.withheld = append(into.withheld, withheld...)
	slices.Sort(into.withheld)
	return trial, err
}

// label completes a trial's record of its check. An install has no tests, even if one of its scripts starts a runner.
func (s step) label(trial record.Trial) record.Trial {
	if s.setup {
		trial.Report = record.TestReport{}
	}
	if len(trial.Report.Faults) > 0 || slices.ContainsFunc(trial.Report.Tests, hasFailed) {
		trial.Check.Passed = false
	}
	trial.Check.Command = s.Command
	trial.Check.Setup = s.setup
	trial.Check.Pass = s.pass.kind
	trial.Check.Early = s.pass.isEarly
	trial.Check.Narrowed = s.pass.narrowed
	trial.Check.Runners = trial.Report.Runners
	return trial
}
