// Package catalog asks an engine about itself: its models, its agents and its quota. No question spends inference.
package catalog

import (
	"cmp"
	"context"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/usage"
)

// Question says which engine to ask.
type Question struct {
	Dir string
	// Engine and Model default to the settings'.
	Engine, Model string
	Freshness     engine.Freshness
}

// Models returns the engine's name and its models.
func Models(ctx context.Context, core *run.Core, q Question) (string, engine.ModelList, error) {
	return ask(core, q, "list its models", func(e engine.ModelLister, l launch.Launcher, o engine.Options) (engine.ModelList, error) {
		return e.Models(ctx, l, o, q.Freshness)
	})
}

// Agents returns the engine's name and its named agents.
func Agents(ctx context.Context, core *run.Core, q Question) (string, []string, error) {
	return ask(core, q, "list agents", func(e engine.AgentLister, l launch.Launcher, o engine.Options) ([]string, error) {
		return e.Agents(ctx, l, o)
	})
}

// Quota returns the engine's name and what is left of its quota.
func Quota(ctx context.Context, core *run.Core, q Question) (string, engine.Quota, error) {
	return ask(core, q, "report quota", func(e engine.QuotaReporter, l launch.Launcher, o engine.Options) (engine.Quota, error) {
		return e.Quota(ctx, l, o, q.Freshness)
	})
}

// Select returns the model that a run would launch now, so that a front can show it before it asks for consent.
func Select(ctx context.Context, core *run.Core, q Question, effort string) (engine.Selection, error) {
	_, chosen, err := ask(core, q, "choose a model", func(e engine.Selector, l launch.Launcher, o engine.Options) (engine.Selection, error) {
		o.Effort = cmp.Or(effort, o.Effort)
		return e.Select(ctx, l, o)
	})
	return chosen, err
}

// ask puts a question to the chosen engine, which must have the ability Able. The string names that ability for an error.
func ask[Able, Answer any](core *run.Core, q Question, ability string,
	question func(Able, launch.Launcher, engine.Options) (Answer, error),
) (name string, answer Answer, err error) {
	settings, err := core.Settings(q.Dir)
	if err != nil {
		return "", answer, err
	}
	settings.Choose(q.Engine, q.Model, "")
	e, err := core.Agents.Choose(settings)
	if err != nil {
		return "", answer, err
	}
	able, ok := e.(Able)
	if !ok {
		return e.Name(), answer, usage.Errorf("%s cannot %s: choose another with --engine", e.Name(), ability)
	}
	options := core.Agents.Options(settings, e)
	if q.Freshness == engine.CacheOnly {
		answer, err = question(able, nil, options)
		return e.Name(), answer, err
	}

	site, err := confine.AnySite(core.Paths, q.Dir)
	if err != nil {
		return e.Name(), answer, err
	}
	err = core.Agents.Ask(site, e, options, func(l launch.Launcher, o engine.Options) (err error) {
		answer, err = question(able, l, o)
		return err
	})
	return e.Name(), answer, err
}
