package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/prompt"
	"github.com/locum/locum/internal/run/turn/tap"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/store"
	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/text"
)

// answerLimit bounds the answer in a result. The raw output has the rest.
const answerLimit = 2 << 20

// agent is what a job keeps about its delegate between turns.
type agent struct {
	options engine.Options
	sameDir bool
	// images are the copies that the next turn shows.
	images []string
	output *tap.Tap
	// sent is the latest prompt.
	sent string
	// judged are the paths of the work that a judge was shown, and altered those of them that it changed.
	judged, altered []string
}

func (a *agent) close() error {
	if a.output == nil {
		return nil
	}
	return a.output.Close()
}

// readyAgent finds out, before anything is copied, whether the agent can start at all.
func (j *job) readyAgent() error {
	o := j.core.options(j.settings, j.engine)
	o.Program, o.Command, o.Agent = cmp.Or(j.req.Program, o.Program), j.req.Command, j.req.Agent
	o.ReadOnly, o.AskPermission = j.req.ReadOnly, j.req.AskPermission
	j.result.Model, j.result.Effort = o.Model, o.Effort
	if _, err := j.engine.Locate(o); err != nil {
		return err
	}
	// The conversation's own state may be in use by an earlier turn.
	needs, done, err := j.core.prepare(j.engine, &o)
	if err != nil {
		return err
	}
	o.State = j.core.Store.State(j.result.Thread, j.engine.Name())
	j.agent = agent{options: o, sameDir: needs.SameDir}
	return cmp.Or(done(), j.stageImages())
}

// stageImages copies the images into the bundle, where later edits and confinement cannot take them away.
func (j *job) stageImages() error {
	for i, image := range j.req.Images {
		staged := filepath.Join(j.result.Bundle, "images", fmt.Sprintf("%d%s", i+1, strings.ToLower(filepath.Ext(image))))
		if err := cmp.Or(os.MkdirAll(filepath.Dir(staged), 0o700), copyFile(image, staged)); err != nil {
			return err
		}
		j.agent.images = append(j.agent.images, staged)
	}
	return nil
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

func (j *job) selectModel(ctx context.Context) error {
	selector, ok := j.engine.(engine.Selector)
	if !ok {
		return nil
	}
	j.step("choosing the model")
	o := j.agent.options
	o.State, o.Conversation = "", ""
	return j.core.ask(j.site, j.engine, o, func(l launch.Launcher, o engine.Options) error {
		chosen, err := selector.Select(ctx, l, o)
		if err == nil {
			j.agent.options.Model, j.agent.options.Effort = chosen.Model, chosen.Effort
			j.result.Model, j.result.Effort = chosen.Model, chosen.Effort
			j.result.Warn(chosen.Warnings...)
		}
		return err
	})
}

// turn sends one prompt. When it returns, no process of the agent's is left. It also returns the prompt as sent.
func (j *job) turn(ctx context.Context, brief prompt.Brief, limit time.Duration) (sent string, err error) {
	o := j.agent.options
	needs, done, err := j.core.prepare(j.engine, &o)
	if err != nil {
		return "", err
	}
	defer func() {
		if err := done(); err != nil {
			j.result.Warn(err.Error())
		}
	}()
	policy := forAgent(j.core.policyIn(j.site, j.copy), j.settings, j.engine, o, needs)
	policy.ReadOnly, policy.Read = j.req.ReadOnly, append(policy.Read, j.agent.images...)
	box, err := sandbox.New(j.enforcer, policy)
	if err != nil {
		return "", err
	}
	defer box.Close()
	// A script with no task gets no prompt either.
	if brief.Task != "" {
		sent = box.Rewrite(brief.String())
	}
	if err := os.WriteFile(filepath.Join(j.result.Bundle, store.PromptFile), []byte(sent), 0o600); err != nil {
		return "", err
	}
	if j.agent.output == nil {
		if j.agent.output, err = tap.Open(j.result.Bundle); err != nil {
			return "", err
		}
	}

	if j.result.Attempts > 1 {
		j.step("%s is repairing (%d of %d)", j.engine.Name(), j.result.Attempts-1, j.req.Repair)
	} else {
		j.step("%s is working", j.engine.Name())
	}
	defer j.restSoon()()
	timed, heard, stop := j.timed(ctx, limit)
	defer stop()
	launcher, p := j.agent.output.Wrap(box, needs.Env, heard), engine.Prompt{Text: sent, Images: j.agent.images}
	if brief.Resumed {
		brief.Resumed = false
		p.Recap = box.Rewrite(brief.String())
	}
	outcome := j.converse(timed, launcher, o, p)
	if f := outcome.Failure; f != nil && f.Transient && !outcome.Worked && timed.Err() == nil {
		j.result.Warn("the first try failed before any work, and was repeated: " + text.Line(f.Message, 200))
		j.result.Usage = j.result.Usage.Plus(outcome.Usage)
		outcome = j.converse(timed, launcher, o, p)
	}
	j.note(outcome)
	if outcome.Failure != nil {
		j.result.Warn(box.Explain(outcome.Failure.Message + "\n" + text.Clip(outcome.Answer, 16<<10))...)
	}
	// An agent that was stopped may still exit as if all were well.
	if timed.Err() != nil {
		return sent, context.Cause(timed)
	}
	if outcome.Failure != nil {
		return sent, outcome.Failure
	}
	return sent, nil
}

// timed returns a context that ends, with the status as its cause, when time runs out or the agent falls silent.
func (j *job) timed(ctx context.Context, limit time.Duration) (_ context.Context, heard, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	after := func(d time.Duration, status record.Status, message string) *time.Timer {
		return time.AfterFunc(d, func() { cancel(&engine.Failure{Status: status, Message: message}) })
	}
	quiet := time.Duration(j.settings.Silence)
	deadline := after(limit, record.Timeout,
		fmt.Sprintf("the delegate ran out of time after %s: continue it, or raise --timeout", time.Duration(j.settings.Timeout)))
	silence := after(quiet, record.NoOutput,
		fmt.Sprintf("the delegate printed nothing for %s: continue it, or raise --silence", quiet))
	return ctx, func() { silence.Reset(quiet) }, func() {
		deadline.Stop()
		silence.Stop()
		cancel(nil)
	}
}

func (j *job) converse(ctx context.Context, l launch.Launcher, o engine.Options, p engine.Prompt) engine.Outcome {
	session, err := j.engine.Open(ctx, l, o)
	if err != nil {
		failure, ok := errors.AsType[*engine.Failure](err)
		if !ok {
			failure = &engine.Failure{Status: record.Error, Message: err.Error()}
		}
		return engine.Outcome{Failure: failure}
	}
	outcome := session.Turn(ctx, p, func(e record.Event) {
		if rel, err := filepath.Rel(l.Dir(), e.Path); err == nil && filepath.IsLocal(rel) {
			e.Path = rel
		}
		j.emit(e)
	})
	if err := session.Close(); err != nil {
		outcome.Warnings = append(outcome.Warnings, err.Error())
	}
	return outcome
}

// note puts a turn's outcome into the result.
func (j *job) note(o engine.Outcome) {
	r := &j.result
	r.Answer, r.Model, r.Usage = text.Clip(o.Answer, answerLimit), cmp.Or(r.Model, o.Model), r.Usage.Plus(o.Usage)
	r.Conversation, r.DeniedActions = cmp.Or(o.Conversation, r.Conversation), o.DeniedActions
	r.ExitCode, r.Subagents = cmp.Or(o.ExitCode, j.agent.output.ExitCode()), slices.Concat(r.Subagents, o.Subagents)
	r.Warn(o.Warnings...)
	if o.Afresh {
		r.Warn(j.engine.Name() + " did not find the earlier conversation and started afresh: it had the work so far, but no memory of it")
	}
	j.agent.options.Conversation, j.agent.images = r.Conversation, nil
}
