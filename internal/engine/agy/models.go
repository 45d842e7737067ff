package agy

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/util/launch"
)

const modelsAge = 5 * time.Minute

// Models lists the account's models. When agy cannot be asked, it gives the last good list, marked unverified.
func (e *Engine) Models(ctx context.Context, l launch.Launcher, o engine.Options, f engine.Freshness) (engine.ModelList, error) {
	c := cached(ctx, e.cachePath(o, modelsFile), modelsAge, f, func() ([]engine.Model, error) {
		out, err := e.probe(ctx, l, o, map[string]any{}, "models")
		if err != nil {
			return nil, err
		}
		models := parseModels(out)
		if len(models) == 0 {
			return nil, errors.New("agy listed no models")
		}
		return models, nil
	})
	models := slices.DeleteFunc(c.Value, func(m engine.Model) bool { return !validID(m.ID) })
	list := engine.ModelList{Models: models, Fetched: c.Fetched, Aliases: catalog(models).aliases()}
	switch {
	case c.Failure != nil && len(models) == 0 && f != engine.CacheOnly:
		return list, c.Failure
	case c.Failure != nil:
		list.Unverified = c.Failure.Message
	case f == engine.CacheOnly && !c.young(modelsAge):
		list.Unverified = "agy has not been asked lately"
	}
	return list, nil
}

// parseModels reads lines of an id, a tab and a label.
func parseModels(out []string) []engine.Model {
	var models []engine.Model
	seen := map[string]bool{}
	for _, line := range out {
		id, label, _ := strings.Cut(line, "\t")
		if id = strings.TrimSpace(id); validID(id) && !seen[id] {
			seen[id] = true
			models = append(models, engine.Model{ID: id, Label: strings.TrimSpace(label)})
		}
	}
	return models
}

// validID keeps out prose, and anything that could be read as a flag.
func validID(id string) bool {
	const punctuation = "-._:/@"
	return id != "" && len(id) <= maxValue && strings.Trim(id, punctuation) == id &&
		strings.Trim(strings.ToLower(id), "abcdefghijklmnopqrstuvwxyz0123456789"+punctuation) == ""
}

// Tiers returns the efforts that agy knows, from the least.
func Tiers() []string { return []string{"low", "medium", "high", "xhigh", "max"} }

// splitTier takes the effort off the end of an id, if it has one.
func splitTier(id string) (base, tier string) {
	if i := strings.LastIndexByte(id, '-'); i > 0 && slices.Contains(Tiers(), id[i+1:]) {
		return id[:i], id[i+1:]
	}
	return id, ""
}

// Group is one model as a person picks it.
type Group struct {
	// ID is the name without its effort when there are Tiers, and otherwise the whole id.
	ID    string
	Label string
	// Tiers holds two or more efforts, from the least, or none.
	Tiers []string
}

// Effort returns the tier nearest to want, or nothing when the model has no choice of them.
func (g Group) Effort(want string) string {
	if g.Tiers == nil {
		return ""
	}
	return nearestTier(g.Tiers, want)
}

// Groups joins the ids that differ only in effort.
func Groups(models []engine.Model) []Group {
	var groups []Group
	for _, m := range models {
		base, tier := splitTier(m.ID)
		tiers := catalog(models).tiers(base)
		switch {
		case tier == "" && tiers != nil: // the bare name of a group
		case tiers == nil:
			groups = append(groups, Group{ID: m.ID, Label: m.Label})
		case !slices.ContainsFunc(groups, func(g Group) bool { return g.ID == base }):
			label := m.Label
			if i := strings.LastIndex(label, " ("); i > 0 && strings.EqualFold(label[i:], " ("+tier+")") {
				label = label[:i]
			}
			groups = append(groups, Group{ID: base, Label: label, Tiers: tiers})
		}
	}
	return groups
}

// catalog answers questions about one list of models.
type catalog []engine.Model

// tiers returns the efforts of base, if there is a choice.
func (c catalog) tiers(base string) []string {
	tiers := slices.DeleteFunc(Tiers(), func(tier string) bool {
		return !slices.ContainsFunc(c, func(m engine.Model) bool { return m.ID == base+"-"+tier })
	})
	if len(tiers) < 2 {
		return nil
	}
	return tiers
}

// find returns the id that has this id or label, in any letter case.
func (c catalog) find(name string) (string, bool) {
	for _, m := range c {
		if strings.EqualFold(m.ID, name) || strings.EqualFold(m.Label, name) {
			return m.ID, true
		}
	}
	return "", false
}

// nearestTier rounds up, and failing that down.
func nearestTier(tiers []string, want string) string {
	for _, tier := range tiers {
		if slices.Index(Tiers(), tier) >= slices.Index(Tiers(), want) {
			return tier
		}
	}
	return tiers[len(tiers)-1]
}
