package run

import (
	"context"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/util/launch"
)

// Question is put to one engine about itself. It spends no inference.
type Question struct {
	Dir string
	// Engine and Model default to the settings'.
	Engine, Model string
	Freshness     engine.Freshness
}

// Models returns the engine's name and its models.
func (c *Core) Models(ctx context.Context, q Question) (string, engine.ModelList, error) {
	return inquire(c, q, "list its models", func(e engine.ModelLister, l launch.Launcher, o engine.Options) (engine.ModelList, error) {
		return e.Models(ctx, l, o, q.Freshness)
	})
}

// Agents returns the engine's name and its named agents.
func (c *Core) Agents(ctx context.Context, q Question) (string, []string, error) {
	return inquire(c, q, "list agents", func(e engine.AgentLister, l launch.Launcher, o engine.Options) ([]string, error) {
		return e.Agents(ctx, l, o)
	})
}

// Quota returns the engine's name and what is left of its quota.
func (c *Core) Quota(ctx context.Context, q Question) (string, engine.Quota, error) {
	return inquire(c, q, "report quota", func(e engine.QuotaReporter, l launch.Launcher, o engine.Options) (engine.Quota, error) {
		return e.Quota(ctx, l, o, q.Freshness)
	})
}

// Select returns the model that a run would launch now, so that a front can show it before it asks for consent.
func (c *Core) Select(ctx context.Context, q Question, effort string) (engine.Selection, error) {
	_, chosen, err := inquire(c, q, "choose a model", func(e engine.Selector, l launch.Launcher, o engine.Options) (engine.Selection, error) {
		if effort != "" {
			o.Effort = effort
		}
		return e.Select(ctx, l, o)
	})
	return chosen, err
}

// inquire puts a question to an engine that has the ability Able.
func inquire[Able, Answer any](c *Core, q Question, ability string, question func(Able, launch.Launcher, engine.Options) (Answer, error)) (name string, answer Answer, err error) {
	settings, err := c.Settings(q.Dir)
	if err != nil {
		return "", answer, err
	}
	settings.Choose(q.Engine, q.Model, "")
	e, err := c.engine(settings)
	if err != nil {
		return "", answer, err
	}
	able, ok := e.(Able)
	if !ok {
		return e.Name(), answer, Usagef("%s cannot %s: choose another with --engine", e.Name(), ability)
	}
	put := func(l launch.Launcher, o engine.Options) (err error) {
		answer, err = question(able, l, o)
		return err
	}
	if q.Freshness == engine.CacheOnly {
		err = put(nil, c.options(settings, e))
		return e.Name(), answer, err
	}
	s, err := c.anySite(q.Dir)
	if err == nil {
		err = c.ask(s, e, c.options(settings, e), put)
	}
	return e.Name(), answer, err
}
