package verify

import (
	"fmt"
	"path/filepath"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/run/snapshot"
)

// Source is one request's wish for checks. With no commands, it wants the configured ones, or else the detected ones.
type Source struct {
	// Dir is the folder in which the commands were typed.
	Dir      string
	Commands []string
	ChosenBy record.Chooser
}

// Choose plans the checks of all the sources from tree, which is the project or a copy of it that no delegate has touched.
func Choose(site confine.Site, tree string, sources ...Source) (check.Plan, error) {
	return choose(site, tree, check.Given{}, sources)
}

// ChooseIn is Choose for a copy, which knows its own files.
func ChooseIn(site confine.Site, c *snapshot.Copy, sources ...Source) (check.Plan, error) {
	return chooseIn(site, c, check.Given{}, sources)
}

// ChooseFor is ChooseIn for a request. If that wants no checks, the plan only says which files a patch should not touch unnoticed.
func ChooseFor(request record.Request, site confine.Site, c *snapshot.Copy, sources []Source) (check.Plan, error) {
	if !request.Unchecked() {
		return ChooseIn(site, c, sources...)
	}
	// What is wrong with checks that never run does not matter.
	plan, _ := chooseIn(site, c, check.Given{OnlyAtStart: true}, sources)
	return plan.WithoutChecks(), nil
}

func chooseIn(site confine.Site, c *snapshot.Copy, search check.Given, sources []Source) (_ check.Plan, err error) {
	search.List, err = c.Listing()
	if err != nil {
		return check.Plan{}, err
	}
	return choose(site, c.Tree, search, sources)
}

// choose plans the checks of all the sources. search says only how the tree is searched.
func choose(site confine.Site, tree string, search check.Given, sources []Source) (check.Plan, error) {
	var all check.Plan
	for i, source := range sources {
		plan, err := chooseOne(site, tree, search, source)
		if err != nil {
			return plan, err
		}
		if i == 0 {
			all = plan
			continue
		}
		all = all.With(plan)
	}
	return all, nil
}

func chooseOne(site confine.Site, tree string, search check.Given, source Source) (check.Plan, error) {
	configured := site.Settings.Checks
	if len(source.Commands) == 0 && len(configured.Commands) > 0 {
		given := check.Given{Commands: configured.Commands, Reason: "set by " + configured.Source, ChosenBy: record.ByUser, Setup: configured.Setup}
		if configured.FromProject {
			given.ChosenBy = record.ByProject
		}
		// A configured line is written for the project's root, wherever the run starts.
		return check.Resolve(tree, ".", given)
	}
	given := check.Given{
		Commands: source.Commands, Reason: "you asked for it", ChosenBy: source.ChosenBy, Setup: configured.Setup,
		List: search.List, OnlyAtStart: search.OnlyAtStart, Original: site.Project.Root,
	}
	if source.ChosenBy == record.ByModel {
		given.Reason = "a model's tool call named it"
	}
	from, err := filepath.Rel(site.Project.Root, source.Dir)
	if err != nil {
		return check.Plan{}, fmt.Errorf("find the checks' folder: %w", err)
	}
	return check.Resolve(tree, from, given)
}
