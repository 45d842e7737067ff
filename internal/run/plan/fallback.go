package plan

import (
	"fmt"
	"slices"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/scope"
	"github.com/locum/locum/internal/util/usage"
)

// Fallback is an engine that takes over when the one before it lacks quota or a sign-in.
type Fallback struct {
	Casting
	// Spec is ENGINE or ENGINE:MODEL, as the user gave it.
	Spec string
}

// fallbacks casts the engines that the request names for that, or else those in the settings. Each must be installed.
func (p Planner) fallbacks(asked Asked, within scope.Scope, first Casting) ([]Fallback, error) {
	specs := asked.Request.Fallback
	source := "the fallback"
	if len(specs) == 0 {
		specs = asked.Site.Settings.Fallback
		source = "the fallback in your settings"
		if scripted(first.Engine) {
			return nil, nil
		}
	}
	if slices.Equal(specs, []string{record.NoEngine}) {
		return nil, nil
	}
	var all []Fallback
	castings := []Casting{first}
	for _, spec := range specs {
		c, err := p.castFallback(asked, within, first, spec)
		if err != nil {
			return nil, usage.Errorf("%s: %w", source, err)
		}
		_, model := record.SplitEngine(spec)
		isTried := func(other Casting) bool {
			return other.Engine.Name() == c.Engine.Name() && (model == "" || model == other.Options.Model)
		}
		if !slices.ContainsFunc(castings, isTried) {
			castings = append(castings, c)
			all = append(all, Fallback{Casting: c, Spec: spec})
		}
	}
	return all, nil
}

// castFallback keeps the run's role, and drops all that was chosen for its first engine.
func (p Planner) castFallback(asked Asked, within scope.Scope, first Casting, spec string) (Casting, error) {
	name, model := record.SplitEngine(spec)
	if name == "" || name == record.CommandEngine || name == record.NoEngine {
		return Casting{}, fmt.Errorf("%q is no agent: name one, as in codex or claude:sonnet, or give none alone", spec)
	}
	if err := config.CheckNames(model); err != nil {
		return Casting{}, err
	}
	was := asked.Request.Delegate
	asked.Request.Delegate = record.Delegate{Engine: name, Model: model, Role: was.Role, AskPermission: was.AskPermission}
	// A model in the settings that names no engine is meant for the first one.
	asked.Site.Settings.Choose(first.Engine.Name(), "", "")
	c, err := p.cast(asked, within)
	if err != nil {
		return Casting{}, err
	}
	if checker, ok := c.Engine.(engine.OptionChecker); ok {
		if err := checker.CheckOptions(c.Options); err != nil {
			return Casting{}, err
		}
	}
	_, err = c.Engine.Locate(c.Options)
	return c, err
}

// NextReady returns the engine that takes over from one that nobody chose, and that could not start.
// That is the first ready one that is not among the tried, and that can do what the run asks.
func (p Planner) NextReady(run Plan, tried []string) (Fallback, bool) {
	if !run.ByDefault {
		return Fallback{}, false
	}
	for _, e := range p.Agents.Ready(run.Site.Settings) {
		if slices.Contains(tried, e.Name()) {
			continue
		}
		c, err := p.castFallback(run.Asked, run.Scope, run.Casting, e.Name())
		if err == nil {
			c.ByDefault = true
			return Fallback{Casting: c, Spec: e.Name()}, true
		}
	}
	return Fallback{}, false
}
