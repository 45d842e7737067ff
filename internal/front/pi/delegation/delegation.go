// Package delegation turns what a model or a user asks of agy in Pi into an ordinary run.
package delegation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/front/pi/agyconfig"
	"github.com/locum/locum/internal/front/pi/desk"
	"github.com/locum/locum/internal/front/pi/excerpt"
	"github.com/locum/locum/internal/front/pi/grammar"
	"github.com/locum/locum/internal/front/pi/provider"
	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/op/catalog"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

// Agy is what the agy tools and /agy share. It is safe for concurrent use.
type Agy struct {
	Core     *run.Core
	Desk     *desk.Desk
	Provider *provider.Provider
	Config   agyconfig.File

	computed computedModel
	warned   sync.Map
	// signIn keeps calls that start together from each asking.
	signIn sync.Mutex
}

// Order is one delegation. Only Dir, Task and Mode are required.
type Order struct {
	Dir, Task, Mode      string
	Model, Effort, Agent string
	// Context is a kind of excerpt.
	Context string
	Digest  bool
	Timeout time.Duration
	// Earlier is the run whose conversation goes on.
	Earlier *record.Result
	// ByUser is true when the user typed the order.
	ByUser bool
}

// ErrDeclined means that the user said no, and nothing was started.
var ErrDeclined = errors.New("the user did not agree to forward the conversation, so nothing ran")

const (
	editing  = "You may edit files in this turn."
	planning = "Do not change anything: investigate, then give your answer or your plan."
	digest   = "Keep your final message short: findings and conclusions with file and line, and no long quotations."
)

// Start begins the run, once the user has made any choice that it needs. details describe what was sent.
func (a *Agy) Start(ctx context.Context, pi wire.Pi, o Order) (r record.Result, details map[string]any, err error) {
	if err := a.EnsureSignIn(ctx, pi, o.Dir); err != nil {
		return r, nil, err
	}
	settings := a.Settings(pi)
	req := record.Request{
		Dir: o.Dir, Task: o.Task, ReadOnly: o.Mode == grammar.Plan,
		Delegate:     record.Delegate{Engine: agy.Name, Model: o.Model, Effort: o.Effort, Agent: o.Agent, AskPermission: !settings.SkipPermissions},
		Limits:       record.Limits{Timeout: o.Timeout},
		Continuation: record.Continuation{Writable: o.Mode != grammar.Plan},
		Origin:       record.Origin{FromModel: !o.ByUser, Labels: map[string]string{desk.LabelMode: o.Mode}},
		// These tools and commands promise agy, whatever the user's settings say.
		Fallback: []string{record.NoEngine},
	}
	if o.ByUser {
		req.Labels[desk.LabelByUser] = "true"
	}
	// Every turn has instructions, or it would inherit those of a turn in another mode.
	if req.Instructions = editing; req.ReadOnly {
		req.Instructions = planning
	}
	if o.Digest {
		req.Instructions += " " + digest
	}
	if o.Context = cmp.Or(o.Context, excerpt.None); o.Earlier != nil {
		req.Continue = o.Earlier.ID
		if o.Context == excerpt.Recent {
			o.Context = excerpt.Summary // agy has most of it already
		}
	} else if req.Model == "" {
		req.Model = a.DefaultModel(ctx, pi, settings)
	}
	if o.Context != excerpt.None {
		if err := a.addContext(ctx, pi, o, &req); err != nil {
			return r, nil, err
		}
	}
	r, err = a.Desk.Start(ctx, pi, req)
	return r, map[string]any{"permissions_skipped": !req.AskPermission, "context_mode": o.Context, "context_chars": len([]rune(req.Context))}, err
}

// addContext forwards part of Pi's conversation, once the user has seen what goes, and to which model.
func (a *Agy) addContext(ctx context.Context, pi wire.Pi, o Order, req *record.Request) error {
	if !pi.HasUI {
		return errors.New("forwarding the conversation needs the user's consent, and there is no UI to ask in: put what agy needs in the task, and leave context out")
	}
	entries, err := pi.Transcript(ctx)
	if err != nil {
		return err
	}
	if req.Context, err = excerpt.Take(entries, o.Context); err != nil || req.Context == "" {
		return err
	}
	if o.Earlier != nil && req.Model == "" {
		req.Model, req.Effort = o.Earlier.Model, cmp.Or(req.Effort, o.Earlier.Effort)
	}
	chosen, err := catalog.Select(ctx, a.Core, Question(o.Dir, req.Model), req.Effort)
	if err != nil {
		return err
	}
	req.Model, req.Effort = chosen.Model, chosen.Effort
	s := pi.Style()
	facts := [][]string{
		{s.Dim("model"), text.Name(strings.TrimSpace(cmp.Or(req.Model, "agy's default") + " " + req.Effort))},
		{s.Dim("mode"), o.Mode},
		{s.Dim("folder"), text.Name(o.Dir)},
		{s.Dim("task"), text.Line(o.Task, 200)},
		{s.Dim("context"), fmt.Sprintf("%s, %s", o.Context, text.Count(len([]rune(req.Context)), "character"))},
		{s.Dim("begins"), text.Line(req.Context, 300)},
	}
	message := report.Table(facts) + strings.Join(report.Warnings(chosen.Warnings, 5, s), "\n")
	if yes, _ := pi.Confirm(ctx, "Send part of this conversation to agy?", message); !yes { // no answer is no consent
		return ErrDeclined
	}
	return nil
}

// Settings reads agy-config.json, and warns once of what is wrong with it.
func (a *Agy) Settings(pi wire.Pi) agyconfig.Config {
	c := a.Config.Load()
	for _, problem := range c.Problems {
		if _, known := a.warned.LoadOrStore(problem, true); !known {
			pi.Warn(problem)
		}
	}
	return c
}

// Question is put to agy from dir. The model may be empty.
func Question(dir, model string) catalog.Question {
	return catalog.Question{Dir: dir, Engine: agy.Name, Model: model}
}

// Folder resolves a folder that was named in Pi. Empty is Pi's own.
func Folder(pi wire.Pi, typed string) (string, error) {
	dir := dirs.Real(config.Expand(pi.Cwd, typed))
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder: give dir one that exists, or leave it out", dir)
	}
	return dir, nil
}
