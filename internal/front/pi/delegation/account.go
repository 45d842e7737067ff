package delegation

import (
	"cmp"
	"context"
	"strings"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/op/catalog"
	"github.com/locum/locum/internal/util/text"
)

const agentLimit = 200

// Agents returns the inert names of agy's custom agents, and the same as text.
func (a *Agy) Agents(ctx context.Context, pi wire.Pi, dir string) (names []string, wording string, err error) {
	if err := a.EnsureSignIn(ctx, pi, dir); err != nil {
		return nil, "", err
	}
	_, all, err := catalog.Agents(ctx, a.Core, Question(dir, ""))
	names = []string{}
	for _, name := range all[:min(len(all), agentLimit)] {
		names = append(names, text.Line(name, 128))
	}
	wording = cmp.Or(strings.Join(names, "\n"), "agy has no custom agents.")
	if rest := len(all) - len(names); rest > 0 {
		wording += "\n\"locum agents\" lists " + text.Count(rest, "more agent")
	}
	return names, wording, err
}

// Quota reports what is left. Its status is that of the model, or else of the default one.
func (a *Agy) Quota(ctx context.Context, pi wire.Pi, dir, model string) (engine.Quota, error) {
	if err := a.EnsureSignIn(ctx, pi, dir); err != nil {
		return engine.Quota{}, err
	}
	if model == "" {
		model = a.DefaultModel(ctx, pi, a.Settings(pi))
	}
	_, quota, err := catalog.Quota(ctx, a.Core, Question(dir, model))
	return quota, err
}

// RefreshModels gives Pi the models that agy has now, and returns how many there are.
func (a *Agy) RefreshModels(ctx context.Context, pi wire.Pi, f engine.Freshness) (count int, unverified string, err error) {
	models, unverified, err := a.Provider.Models(ctx, pi.Cwd, f)
	if err == nil {
		pi.SetModels(models)
	}
	return len(models), unverified, err
}
