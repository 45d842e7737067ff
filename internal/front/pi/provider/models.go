package provider

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/op/catalog"
	"github.com/locum/locum/internal/util/text"
)

// agy does not say how large a model's window or output is.
const (
	contextWindow = 1_000_000
	maxTokens     = 65_536
)

// Model is a model definition as Pi takes it.
type Model struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Reasoning bool   `json:"reasoning"`
	// ThinkingLevelMap hides the levels that are null. Pi offers xhigh and max only when they are mapped.
	ThinkingLevelMap map[string]*string `json:"thinkingLevelMap,omitempty"`
	Input            []string           `json:"input"`
	Cost             Cost               `json:"cost"`
	ContextWindow    int                `json:"contextWindow"`
	MaxTokens        int                `json:"maxTokens"`
}

// Models returns the picker's entries. When agy cannot be asked they are the last good ones, and unverified says why.
// With engine.CacheOnly no process starts.
func (p *Provider) Models(ctx context.Context, dir string, f engine.Freshness) (models []Model, unverified string, err error) {
	list, err := p.list(ctx, dir, f)
	models = []Model{}
	groups := agy.Groups(list.Models)
	for i, id := range pickerIDs(groups) {
		g := groups[i]
		m := Model{
			ID: id, Name: text.Line(cmp.Or(g.Label, g.ID), 80), Reasoning: g.Tiers != nil,
			Input: []string{"text", "image"}, ContextWindow: contextWindow, MaxTokens: maxTokens,
		}
		if m.Reasoning {
			m.ThinkingLevelMap = map[string]*string{"off": nil, "minimal": nil}
			for _, tier := range agy.Tiers() {
				m.ThinkingLevelMap[tier] = nil
			}
			for _, tier := range g.Tiers {
				m.ThinkingLevelMap[tier] = &tier
			}
		}
		models = append(models, m)
	}
	return models, list.Unverified, err
}

func (p *Provider) list(ctx context.Context, dir string, f engine.Freshness) (engine.ModelList, error) {
	_, list, err := catalog.Models(ctx, p.core, catalog.Question{Dir: dir, Engine: agy.Name, Freshness: f})
	return list, err
}

// pickerIDs returns each group's id in Pi. Ids that would come out alike stay as agy spells them.
func pickerIDs(groups []agy.Group) []string {
	slug := func(id string) string {
		return strings.Join(strings.FieldsFunc(strings.ToLower(id), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "-")
	}
	alike := map[string]int{}
	for _, g := range groups {
		alike[slug(g.ID)]++
	}
	ids := make([]string, len(groups))
	for i, g := range groups {
		if ids[i] = slug(g.ID); alike[ids[i]] > 1 {
			ids[i] = g.ID
		}
	}
	return ids
}

// LaunchAs turns a picker id and a thinking level into agy's model and effort. An unlisted id is left for agy to judge.
func (p *Provider) LaunchAs(ctx context.Context, dir, id, level string) (model, effort string) {
	for _, f := range []engine.Freshness{engine.CacheOnly, engine.Recent} {
		list, _ := p.list(ctx, dir, f) // whatever keeps agy from listing will stop the turn too, and be reported there
		groups := agy.Groups(list.Models)
		for i, picker := range pickerIDs(groups) {
			if picker == id || groups[i].ID == id {
				return groups[i].ID, groups[i].Effort(cmp.Or(level, "medium"))
			}
		}
		if alias, _ := agy.ParseAlias(id); list.Aliases[alias] != "" {
			return list.Aliases[alias], ""
		}
		if slices.ContainsFunc(list.Models, func(m engine.Model) bool { return m.ID == id }) {
			break
		}
	}
	return id, ""
}
