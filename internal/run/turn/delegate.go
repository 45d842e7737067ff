// Package turn has an agent take one turn: a prompt goes in, an answer comes out, and no process is left afterwards.
package turn

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/agents"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/run/turn/tap"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/launch"
)

// Setup is what stays the same over all the turns of one run.
type Setup struct {
	// Rescue is given the agent's temporary folder after each turn, just before that is removed.
	Rescue func(temp string) error
	Agents agents.Registry
	Site   confine.Site
	Engine engine.Engine
	// Bundle is the run's folder, which gets the prompt and the raw output.
	Bundle string
	// Timeout bounds all the turns together, and Silence the time for which the agent may print nothing.
	Timeout, Silence time.Duration
	// Emit hears what the agent does.
	Emit record.Watcher
}

// Delegate is one agent in one run. Its turns do not overlap. Close it after the last.
type Delegate struct {
	setup Setup
	// options name the model, and the conversation that the next turn resumes.
	options engine.Options
	sameDir bool
	// undecided is true when the agent must be asked which provider it will use.
	undecided bool
	// images are the copies that the next turn shows.
	images []string
	// spent is the time that the turns so far have taken.
	spent time.Duration
	// output is nil until the first turn.
	output *tap.Tap
}

// New finds out whether the agent can start at all, and copies the images that it is to be shown. It starts no process.
func New(setup Setup, options engine.Options, images []string) (*Delegate, error) {
	if _, err := setup.Engine.Locate(options); err != nil {
		return nil, err
	}
	// The conversation's own state may be in use by an earlier turn, so the trial gets a folder of its own.
	trial := options
	trial.State = ""
	agent, err := setup.Agents.Prepare(setup.Engine, trial)
	if err != nil {
		return nil, err
	}
	if err := agent.Close(); err != nil {
		return nil, err
	}

	d := &Delegate{setup: setup, options: options, sameDir: agent.Needs.SameDir, undecided: agent.Needs.Undecided}
	// In the bundle, neither later edits nor confinement can take an image away.
	for i, image := range images {
		staged := filepath.Join(setup.Bundle, "images", fmt.Sprint(i+1)+strings.ToLower(filepath.Ext(image)))
		if err := dirs.CopyFile(image, staged); err != nil {
			return nil, fmt.Errorf("copy the image: %w", err)
		}
		d.images = append(d.images, staged)
	}
	return d, nil
}

// Options returns the model and the conversation as they now stand.
func (d *Delegate) Options() engine.Options { return d.options }

// NeedsSameWorkspace reports whether a conversation can resume only in the workspace where it began.
func (d *Delegate) NeedsSameWorkspace() bool {
	return d.sameDir && d.setup.Site.Enforcer.Relocates()
}

// Resume makes the next turn part of an earlier run's conversation. asked is what the new request chose.
func (d *Delegate) Resume(earlier record.Result, asked record.Delegate) {
	d.options.Conversation = earlier.Conversation
	if d.options.Model == "" {
		// An agent resumes with the conversation's model, even if the user's default has changed since.
		d.options.Uses = earlier.Model
	}
	// A model that was chosen for the user stays, while it has quota.
	_, chooses := d.setup.Engine.(engine.Selector)
	if chooses && asked.Model == "" && earlier.Status != record.QuotaExhausted {
		d.options.Model = earlier.Model
		d.options.Effort = cmp.Or(asked.Effort, earlier.Effort)
	}
}

// ChooseModel lets an engine that can do so settle the model. It returns the engine's warnings.
func (d *Delegate) ChooseModel(ctx context.Context) ([]string, error) {
	selector, ok := d.setup.Engine.(engine.Selector)
	if !ok {
		return nil, d.findProvider(ctx)
	}
	var chosen engine.Selection
	err := d.askAboutModel(func(l launch.Launcher, o engine.Options) (err error) {
		chosen, err = selector.Select(ctx, l, o)
		return err
	})
	if err != nil {
		return nil, err
	}
	d.options.Model = chosen.Model
	d.options.Effort = chosen.Effort
	return chosen.Warnings, nil
}

// findProvider asks the agent which model it will use, where that decides whose credentials its turns get.
func (d *Delegate) findProvider(ctx context.Context) error {
	finder, ok := d.setup.Engine.(engine.ModelFinder)
	if !ok || !d.undecided || d.options.Uses != "" {
		return nil
	}
	return d.askAboutModel(func(l launch.Launcher, o engine.Options) (err error) {
		d.options.Uses, err = finder.FindModel(ctx, l, o)
		return err
	})
}

// askAboutModel puts a question to the agent, outside the conversation and away from the project.
func (d *Delegate) askAboutModel(question agents.Question) error {
	d.setup.Emit(record.Begin(record.ChooseModel))
	options := d.options
	options.State = ""
	options.Conversation = ""
	return d.setup.Agents.Ask(d.setup.Site, d.setup.Engine, options, question)
}

// Close ends the logs of the agent's raw output.
func (d *Delegate) Close() error {
	if d.output == nil {
		return nil
	}
	return d.output.Close()
}
