package turn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/agents"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/run/prompt"
	"github.com/locum/locum/internal/run/turn/tap"
	"github.com/locum/locum/internal/run/verdict"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/secret"
	"github.com/locum/locum/internal/util/text"
)

// answerLimit bounds the answer in a result. The raw output has the rest.
const answerLimit = 2 << 20

// Result is what came of one turn, however it ended.
type Result struct {
	engine.Outcome
	// Sent is the prompt as the agent got it.
	Sent string
	// Process is the agent's last process, or nil if none started.
	Process *record.Launch
	// Writes are the project's files that the agent's own tools tried to write in a read-only turn.
	Writes []string
	// DeniedHosts are those that the agent was refused.
	DeniedHosts []string
}

// Take sends one prompt to the agent, which works in w. When it returns, no process of the agent's is left.
// An error says why the turn did not end well: an *engine.Failure, a *verdict.Stop for a time limit, or locum's own trouble.
func (d *Delegate) Take(ctx context.Context, w confine.Workspace, brief prompt.Brief) (Result, error) {
	agent, err := d.setup.Agents.Prepare(d.setup.Engine, d.options)
	if err != nil {
		return Result{}, err
	}
	result, err := d.takeAs(ctx, agent, w, brief)
	if closeErr := agent.Close(); closeErr != nil {
		result.Warnings = append(result.Warnings, closeErr.Error())
	}
	return result, err
}

func (d *Delegate) takeAs(ctx context.Context, agent *agents.Prepared, w confine.Workspace, brief prompt.Brief) (Result, error) {
	site := d.setup.Site
	if err := site.CheckExposedKeys(agent.Agent); err != nil {
		return Result{}, err
	}
	box, err := site.Open(site.ForDelegate(w, agent.Agent, d.options.ReadOnly, d.images))
	if err != nil {
		return Result{}, err
	}
	defer box.Close()
	message, err := d.prepareMessage(box, brief)
	if err != nil {
		return Result{}, err
	}

	began := time.Now()
	limits := startLimits(ctx, d.setup.Timeout, d.spent, d.setup.Silence)
	defer limits.stop()
	result := d.converseWithRetry(limits.ctx, agent, d.output.Wrap(box, agent.Needs.Env, limits.heard), message)
	d.spent += time.Since(began)
	// An agent that is steered before it has done anything may have saved nothing, so its next turn starts as this one did.
	if result.Worked || !errors.Is(context.Cause(ctx), ErrSteered) {
		d.options.Conversation = cmp.Or(result.Conversation, d.options.Conversation)
		d.images = nil
	}
	if err := d.setup.Rescue(box.Temp()); err != nil {
		result.Warnings = append(result.Warnings, err.Error())
	}
	result.DeniedHosts = box.DeniedHosts("")
	if n := box.MalformedRequests(); n > 0 {
		result.Warnings = append(result.Warnings, "the proxy refused "+text.Count(n, "malformed request"))
	}

	if err := box.Exceeded(); err != nil {
		return result, err
	}
	// A helper runs outside, so no exception would mend its failure.
	if result.Failure != nil && agent.HelperFailure() == nil {
		denials := box.Explain(result.Failure.Message + "\n" + text.Clip(result.Answer, 16<<10))
		result.Warnings = append(result.Warnings, denials...)
	}
	// An agent that was stopped may still exit as if all were well.
	if limits.ctx.Err() != nil {
		return result, context.Cause(limits.ctx)
	}
	if result.Failure != nil {
		return result, result.Failure
	}
	return result, nil
}

// prepareMessage words the prompt with the paths that the agent sees, keeps it in the bundle, and opens the logs.
func (d *Delegate) prepareMessage(box *sandbox.Box, brief prompt.Brief) (engine.Prompt, error) {
	message := engine.Prompt{Images: d.images}
	// A script with no task gets no prompt either.
	if brief.Task != "" || len(brief.Steers) > 0 {
		message.Text = box.Rewrite(brief.String())
	}
	if brief.Resumed {
		brief.Resumed = false
		message.Recap = box.Rewrite(brief.String())
	}
	if err := os.WriteFile(filepath.Join(d.setup.Bundle, record.PromptFile), []byte(message.Text), 0o600); err != nil {
		return message, fmt.Errorf("keep the prompt: %w", err)
	}
	if d.output != nil {
		return message, nil
	}
	output, err := tap.Open(d.setup.Bundle)
	if err != nil {
		return message, fmt.Errorf("open the delegate's logs: %w", err)
	}
	d.output = output
	return message, nil
}

// converseWithRetry sends the message again, once, if the first try failed in passing and before any work.
func (d *Delegate) converseWithRetry(ctx context.Context, agent *agents.Prepared, l launch.Launcher, message engine.Prompt) Result {
	result := d.converse(ctx, agent, l, message)
	if first := result; first.Failure != nil && first.Failure.Transient && !first.Worked && ctx.Err() == nil {
		result = d.converse(ctx, agent, l, message)
		result.Usage = result.Usage.Plus(first.Usage)
		result.Warnings = append(result.Warnings, "the first try failed before any work, and was repeated: "+text.Line(first.Failure.Message, 200))
	}
	if err := agent.HelperFailure(); err != nil && result.Failure != nil && ctx.Err() == nil {
		result.Failure = &engine.Failure{Status: record.AuthRequired, Message: err.Error()}
	}
	result.Sent = message.Text
	result.Answer = text.Clip(result.Answer, answerLimit)
	result.Process = d.output.Last()
	if result.ExitCode == nil && result.Process != nil {
		result.ExitCode = &result.Process.ExitCode
	}
	if result.Afresh {
		result.Warnings = append(result.Warnings,
			d.setup.Engine.Name()+" did not find the earlier conversation and started afresh: it had the work so far, but no memory of it")
	}
	return result
}

// shownCommand bounds the command in an event, which may hold a whole file.
const shownCommand = 300

func (d *Delegate) converse(ctx context.Context, agent *agents.Prepared, l launch.Launcher, message engine.Prompt) Result {
	var result Result
	session, err := agent.Open(ctx, d.setup.Site, l)
	if err != nil {
		failure, ok := errors.AsType[*engine.Failure](err)
		if !ok {
			failure = &engine.Failure{Status: record.Error, Message: err.Error()}
		}
		result.Failure = failure
		return result
	}
	result.Outcome = session.Turn(ctx, message, func(e record.Event) {
		if inside, err := filepath.Rel(l.Dir(), e.Path); err == nil && filepath.IsLocal(inside) {
			e.Path = inside
		}
		if e.Kind == record.Edit && d.options.ReadOnly && filepath.IsLocal(e.Path) {
			result.Writes = lists.Union(result.Writes, []string{e.Path})
		}
		if e.Command != "" {
			e.Command = text.Line(secret.MaskCommand(e.Command, os.Environ()), shownCommand)
		}
		d.setup.Emit(e)
	})
	if err := session.Close(); err != nil {
		result.Warnings = append(result.Warnings, err.Error())
	}
	return result
}

// Evidence says how the agent behaved, for the judge. Markers replace the usual words with which an answer gives up.
func (r Result) Evidence(markers []string) verdict.Agent {
	marker, reason := prompt.Stuck(r.Answer, r.Sent, markers...)
	return verdict.Agent{
		Process:      r.Process,
		Identified:   r.Conversation != "" || r.Usage != record.Usage{},
		Marker:       marker,
		MarkerReason: reason,
		Writes:       r.Writes,
	}
}
