package agy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/launch"
)

// Select turns an alias, a label or nothing into an id that has quota. With young caches it starts no process.
func (e *Engine) Select(ctx context.Context, l launch.Launcher, o engine.Options) (engine.Selection, error) {
	name, effort := strings.TrimSpace(o.Model), strings.ToLower(o.Effort)
	if err := checkValue("model", name); err != nil {
		return engine.Selection{}, err
	}
	if effort != "" && !slices.Contains(Tiers(), effort) {
		return engine.Selection{}, fmt.Errorf("agy has no effort %q: use one of %s", o.Effort, strings.Join(Tiers(), ", "))
	}
	list, err := e.Models(ctx, l, o, engine.Recent)
	_, isAlias := ParseAlias(name)
	if f, ok := errors.AsType[*engine.Failure](err); ok && f.Status == record.AuthRequired {
		return engine.Selection{}, err
	} else if err != nil && name == "flash" {
		// Wrappers give agy this name as it is, and agy refuses one that it does not know.
		return engine.Selection{Model: name, Effort: effort, Warnings: []string{`agy listed no models, so it chooses what "flash" means: ` + err.Error()}}, nil
	} else if err != nil && isAlias {
		// Wrapped, the listing's failure would be taken for the run's.
		return engine.Selection{}, fmt.Errorf("find the model for %q: %s; an exact id needs no list", name, err.Error())
	}
	listErr := err
	id, err := lookUp(list, name)
	if err != nil {
		return engine.Selection{}, err
	}
	if name == "" && e.config.Auth == APIKey && !inFamily(baseOf(id), "flash") {
		return engine.Selection{}, noDefaultForKey(listErr)
	}
	var warnings []string
	if list.Unverified != "" && id != name {
		warnings = append(warnings, "the model comes from the last good list, which is unverified: "+list.Unverified)
	}
	if id != "" {
		quota, err := e.Quota(ctx, l, o, engine.Recent)
		if err != nil {
			return engine.Selection{}, err
		}
		if spent, others := outOfQuota(list, quota.Buckets, id); spent != nil {
			if name != "" || len(others) == 0 {
				spent.Message += after("; these have quota: ", strings.Join(others, ", "))
				return engine.Selection{}, spent
			}
			id = list.Aliases[others[0]]
			warnings = append(warnings, spent.Message+", so "+id+" stands in")
		}
	}
	s := withEffort(list.Models, id, effort)
	s.Warnings = append(warnings, s.Warnings...)
	return s, nil
}

// noDefaultForKey is the error for a run with an API key that names no model, when no Flash model is known.
// agy's own default, like Pro, allows a free key no requests at all.
func noDefaultForKey(listErr error) error {
	cause := "agy lists no Flash model"
	if listErr != nil {
		cause = "agy listed no models: " + listErr.Error()
	}
	return fmt.Errorf("%s; name one with --model, since a free API key has no quota for agy's default", cause)
}

func baseOf(id string) string {
	base, _ := splitTier(id)
	return base
}

// lookUp returns the id for name. One that is not listed is left for agy to judge, and none means agy's default.
func lookUp(list engine.ModelList, name string) (string, error) {
	if name == "" {
		for _, alias := range Aliases() {
			// Only running out of quota moves an unnamed model out of the default pool.
			if id := list.Aliases[alias]; id != "" && pool(alias) == pool(Aliases()[0]) {
				return id, nil
			}
		}
		return "", nil
	}
	if id, ok := catalog(list.Models).find(name); ok {
		return id, nil
	}
	alias, ok := ParseAlias(name)
	if !ok {
		return name, nil
	}
	if list.Aliases[alias] == "" {
		others := slices.DeleteFunc(Aliases(), func(a string) bool { return list.Aliases[a] == "" })
		return "", fmt.Errorf("this account has no model for %q: use an id from `locum models`%s", alias, after(", or one of ", strings.Join(others, ", ")))
	}
	return list.Aliases[alias], nil
}

// outOfQuota returns a failure if id is exhausted, and then the aliases that are not.
func outOfQuota(list engine.ModelList, buckets []engine.Bucket, id string) (spent *engine.Failure, others []string) {
	status, resets := standing(buckets, id)
	if status != exhausted {
		return nil, nil
	}
	spent = &engine.Failure{Status: record.QuotaExhausted, Message: id + " is out of quota", Resets: resets}
	if !resets.IsZero() {
		spent.Message += " until " + resets.UTC().Format(time.RFC3339)
	}
	return spent, slices.DeleteFunc(Aliases(), func(alias string) bool {
		status, _ := standing(buckets, list.Aliases[alias])
		return status != available
	})
}

// withEffort applies an effort, which wins over the one in the id. agy refuses an effort that a model lacks.
func withEffort(c catalog, id, effort string) engine.Selection {
	if effort == "" {
		return engine.Selection{Model: id}
	}
	base, own := splitTier(id)
	tiers := c.tiers(base)
	if _, listed := c.find(id); tiers == nil && !listed {
		return engine.Selection{Model: base, Effort: effort}
	}
	s := engine.Selection{Model: id, Effort: own}
	if tiers != nil {
		s.Effort = nearestTier(tiers, effort)
		if s.Model = base; own != "" {
			s.Model += "-" + s.Effort
		}
	}
	if s.Effort != effort {
		s.Warnings = []string{fmt.Sprintf("%s has no effort %s, so it runs at %s", base, effort, cmp.Or(s.Effort, "its own"))}
	}
	return s
}
