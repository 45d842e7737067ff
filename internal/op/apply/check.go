package apply

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/land"
	"github.com/locum/locum/internal/run/verdict"
)

// slow is the time past which nobody is kept waiting for checks unasked.
const slow = time.Minute

// Choice is a person's answer about slow checks.
type Choice int

// The answers.
const (
	// Stop applies nothing.
	Stop Choice = iota
	// Wait runs the checks.
	Wait
	// Skip applies the patch without them.
	Skip
)

// PendingError says that nothing was applied yet, because a check is still going in the background.
type PendingError struct {
	// Run is the run that is to be applied, and Check the run that checks it.
	Run, Check string
}

func (e *PendingError) Error() string {
	return fmt.Sprintf("nothing was applied yet, because run %s is checking the patch of run %s on the files as they are now", e.Check, e.Run)
}

// errSkipped says that the user would rather go without a check that is due.
var errSkipped = errors.New("the check was skipped")

// checkAgain makes sure that one run's whole patch breaks nothing in the files as they are now.
func (a *applier) checkAgain(ctx context.Context) error {
	source := &a.work.Source
	if err := a.request.consent(*source); err != nil {
		return err
	}
	check, err := a.recheck(ctx)
	if errors.Is(err, errSkipped) {
		if land.RestsOnChecks(*source) && source.Status.BrokeNothing() {
			a.warn("the patch was not checked again, so its verdict is for your files as the run found them")
		}
		return nil
	}
	if err != nil || check == nil {
		return err
	}
	ended, err := a.await(ctx, *check)
	if err != nil {
		return err
	}
	a.result.Check = &ended
	warnings, err := land.Holds(*source, ended)
	if err != nil {
		return err
	}
	a.work.Checked = true
	// A recheck can take a verdict's proof away, but gives none that it lacked.
	source.Verified = source.Verified && ended.Status.Passed() && ended.Reason().Kind != record.NoTestRan
	if source.Status == record.PatchReady && ended.Status == record.NoRegressions {
		source.Status = ended.Status
		source.Error = ended.Error
	}
	a.warn(warnings...)
	return nil
}

func (a *applier) recheck(ctx context.Context) (*record.Result, error) {
	switch {
	case a.request.NoCheck || a.request.Force:
		return nil, errSkipped
	case a.request.Checked != "":
		check, err := a.core.Ledger.Load(ctx, a.request.Checked)
		return &check, err
	}
	return a.core.Recheck(ctx, a.work.Source, func(request record.Request) (record.Result, error) { return a.start(ctx, request) })
}

// partGetsOwnVerdict reports whether a part is to land on the word of its own check, whatever the whole patch's checks said.
func (a *applier) partGetsOwnVerdict() bool {
	return len(a.work.Part) > 0 && !a.request.NoCheck && land.RestsOnChecks(a.work.Source) && land.OnlyChecksObject(a.core.Ledger, a.work.Source)
}

// checkPart gives a part of one run's patch a verdict of its own, on the files as they are now.
func (a *applier) checkPart(ctx context.Context) error {
	source := &a.work.Source
	toWrite, err := land.Try(ctx, a.core.Ledger, a.work)
	if err != nil {
		return err
	}
	check, err := a.runPartCheck(ctx, len(toWrite) > 0)
	if errors.Is(err, errSkipped) {
		return a.takePartUnchecked(len(toWrite) > 0)
	}
	if err != nil {
		return err
	}
	a.result.Check = &check
	if !a.takes(check) {
		return fmt.Errorf("nothing was applied, because this part fails by itself: %s", *check.Error)
	}
	doubted := []record.Result{check}
	if !a.partGetsOwnVerdict() {
		doubted = append(doubted, *source)
	}
	if err := a.request.consent(doubted...); err != nil {
		return err
	}
	a.work.Checked = true
	*source = verdict.Adopt(*source, check)
	// What was said about the whole patch need not hold for this part.
	source.Reinstall = check.Reinstall
	source.Warnings = check.Warnings
	return nil
}

func (a *applier) runPartCheck(ctx context.Context, writes bool) (record.Result, error) {
	if a.request.NoCheck || !land.RestsOnChecks(a.work.Source) || !writes {
		return record.Result{}, errSkipped
	}
	request := a.checkRequest()
	request.Part = a.work.Part
	check, err := a.start(ctx, request)
	if err != nil {
		return check, err
	}
	return a.await(ctx, check)
}

// takePartUnchecked holds a part that no check has seen to the rules for the whole patch.
func (a *applier) takePartUnchecked(writes bool) error {
	source := &a.work.Source
	source.Verified = false
	source.Checks = nil
	source.Tests = nil
	if !writes {
		return nil
	}
	if err := land.Trusted(a.core.Ledger, *source, nil); err != nil && !a.request.Force {
		return err
	}
	return a.request.consent(*source)
}

// checkTogether makes one patch of several runs' patches, and gives it a verdict.
func (a *applier) checkTogether(ctx context.Context, runs []record.Result) error {
	if a.request.Ask == nil {
		// Nobody can be asked later, so a check of them together would be in vain.
		if err := a.request.consent(runs...); err != nil {
			return err
		}
	}
	request := a.checkRequest()
	request.SkipChecks = a.request.NoCheck
	together, err := a.core.Check(ctx, request, a.watch)
	if err != nil {
		return err
	}
	a.result.Together = &together
	if !a.takes(together) {
		return fmt.Errorf("nothing was applied, because the patches fail together: %s", *together.Error)
	}
	a.work.Source = together
	return a.request.consent(append(runs, together)...)
}

func (a *applier) checkRequest() record.Request {
	request := record.Request{Dir: a.request.Dir}
	request.Combine = a.work.IDs
	request.Hidden = true
	request.AllowTestChanges = a.request.AllowTestChanges
	return request
}

// takes reports whether the outcome of a check lets its patch land.
func (a *applier) takes(check record.Result) bool {
	return check.Status.BrokeNothing() || (a.request.Force && check.Status == record.ChecksFailed)
}

// start runs a check that is due, or with patience only begins it. A person is asked first if it is slow.
func (a *applier) start(ctx context.Context, request record.Request) (record.Result, error) {
	if took := a.work.Source.CheckTime(); took > slow && a.request.AskSlow != nil {
		switch a.request.AskSlow(took) {
		case Stop:
			return record.Result{}, errors.New("nothing was applied")
		case Skip:
			return record.Result{}, errSkipped
		case Wait:
		}
	}
	if request.Recheck {
		a.begin(record.Recheck, "")
	}
	if a.request.Patience > 0 {
		return a.core.Start(ctx, request)
	}
	return a.core.Run(ctx, request, a.watch)
}

// await returns a check once it is over, or a *PendingError if the request's patience ends first.
func (a *applier) await(ctx context.Context, check record.Result) (record.Result, error) {
	if !check.Status.Live() {
		return check, nil
	}
	pending := &PendingError{Run: a.work.Source.ID, Check: check.ID}
	if a.request.Patience > 0 {
		if a.work.Source.CheckTime() > slow {
			return check, pending
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, a.request.Patience)
		defer cancel()
	}
	ended, err := a.core.Ledger.Wait(ctx, check.ID, a.watch)
	if errors.Is(err, context.DeadlineExceeded) {
		return ended, pending
	}
	return ended, err
}
