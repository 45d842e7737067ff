package run

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/plan"
	"github.com/locum/locum/internal/run/prompt"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// handedOver is added to the instructions of an engine that finds another's work in its files.
const handedOver = "Another agent began this task, and was cut short. The files hold its work so far: check that, and finish the task."

// readyAnyDelegate readies the first of the run's engines that has a sign-in.
func (j *job) readyAnyDelegate(ctx context.Context) error {
	for {
		err := j.readyDelegate()
		if !j.handOver(ctx, err) {
			return err
		}
	}
}

// chooseModel lets the engine settle its model. One that finds no quota for any gives way to the next.
func (j *job) chooseModel(ctx context.Context) error {
	for {
		warnings, err := j.delegate.ChooseModel(ctx)
		j.story.warn(warnings...)
		if !j.handOver(ctx, err) {
			return err
		}
		if err := j.readyAnyDelegate(ctx); err != nil {
			return err
		}
	}
}

// readyFallback readies the engine that a turn has been handed to, and returns its brief. w is the work so far.
func (j *job) readyFallback(ctx context.Context, w *work, brief prompt.Brief) (prompt.Brief, error) {
	if err := j.readyAnyDelegate(ctx); err != nil {
		return brief, err
	}
	if err := j.chooseModel(ctx); err != nil {
		return brief, err
	}
	if !w.delivered.Empty() && !strings.Contains(brief.Instructions, handedOver) {
		brief.Instructions = strings.TrimSpace(brief.Instructions + "\n\n" + handedOver)
	}
	var err error
	brief.Kept, err = j.readyNextTurn(ctx, w, brief.Kept)
	return brief, err
}

// handOver gives the run to its next fallback, if it has one and cause is a lack of quota or of a sign-in.
// It reports whether it did. The run then has no delegate until one is readied.
func (j *job) handOver(ctx context.Context, cause error) bool {
	failure, ok := errors.AsType[*engine.Failure](cause)
	if !ok || (failure.Status != record.QuotaExhausted && failure.Status != record.AuthRequired) {
		return false
	}
	if len(j.plan.Fallbacks) == 0 || ctx.Err() != nil {
		return false
	}
	j.giveTo(j.plan.Fallbacks[0], failure)
	return true
}

// replaceDefault gives the run to the next ready engine, if nobody chose this one and its agent could not start at all.
// It reports whether it did, as handOver does.
func (j *job) replaceDefault(ctx context.Context, a *attempt, cause error) bool {
	failure, ok := errors.AsType[*engine.Failure](cause)
	if !ok || failure.Status != record.Error || ctx.Err() != nil {
		return false
	}
	hasStarted := a.turn.Worked || a.turn.Conversation != "" || a.turn.Usage != record.Usage{}
	if hasStarted || j.story.repairs() > 0 {
		return false
	}
	tried := []string{j.plan.Engine.Name()}
	for _, h := range j.story.handovers {
		tried = append(tried, h.Engine)
	}
	next, found := j.core.Planner.NextReady(j.plan, tried)
	if found {
		j.giveTo(next, failure)
	}
	return found
}

// giveTo records that the run's engine has failed, and puts the next in its place. That one is then no longer a fallback.
func (j *job) giveTo(next plan.Fallback, failure *engine.Failure) {
	j.plan.Fallbacks = lists.Filter(j.plan.Fallbacks, func(f plan.Fallback) bool { return f.Spec != next.Spec })
	soFar := j.result()
	handover := record.Handover{
		Engine: soFar.Engine, Model: soFar.Model, Status: failure.Status, Error: failure.Message, Usage: soFar.OwnUsage(), To: next.Spec,
	}
	j.story.handovers = append(j.story.handovers, handover)
	if err := j.dismissDelegate(); err != nil {
		j.story.warn("the raw output of " + handover.Engine + " was not kept whole: " + err.Error())
	}

	j.plan.Casting = next.Casting
	j.story.header.Engine = next.Engine.Name()
	for _, a := range j.story.attempts {
		// The result is not to name a model of the engine that has left.
		a.turn.Model = ""
	}
	news := text.Line(handover.String(), 200)
	j.story.warn(news + ": " + text.Line(failure.Message, 300))
	j.announceProject()
	j.supervisor.emit(record.Event{Kind: record.Notice, Text: news})
	j.checkpoint()
}

// dismissDelegate closes the delegate, and moves its prompt and its logs out of the way of the next one's.
func (j *job) dismissDelegate() error {
	if j.delegate == nil {
		return nil
	}
	failures := j.delegate.Close()
	j.delegate = nil
	bundle := j.story.header.Bundle
	dir := filepath.Join(bundle, record.HandoversDir, strconv.Itoa(len(j.story.handovers)))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return errors.Join(failures, err)
	}
	for _, name := range []string{record.PromptFile, record.StdoutFile, record.StderrFile, record.LaunchFile} {
		if err := os.Rename(filepath.Join(bundle, name), filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
			failures = errors.Join(failures, err)
		}
	}
	return failures
}
