package doctor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/locum/locum/internal/check/godot"
	"github.com/locum/locum/internal/op/game"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/run/verify"
)

func examineChecks(site confine.Site) Diagnosis {
	plan, err := verify.Choose(site, site.Project.Root, verify.Source{Dir: site.Dir()})
	if err != nil {
		return Diagnosis{"checks", Broken, err.Error(), "name the checks in .locum/config.yaml"}
	}
	var lines []string
	for _, c := range plan.Checks {
		lines = append(lines, c.Command+" ("+c.Reason+")")
	}
	detail := strings.Join(append(lines, plan.Notes...), "; ")
	if len(plan.Checks) == 0 {
		detail = cmp.Or(detail, "none found") + ", so patches will be unverified"
		return Diagnosis{"checks", Doubtful, detail, "name them under checks in .locum/config.yaml, or with --check"}
	}
	return Diagnosis{Name: "checks", State: Fine, Detail: detail}
}

// examineGodot has nothing to say outside a Godot project, or where nothing can be confined.
func examineGodot(ctx context.Context, core *run.Core, site confine.Site) []Diagnosis {
	if _, err := site.GodotProject(); errors.Is(err, godot.ErrNoProject) || site.Enforcer == "" {
		return nil
	}
	info, err := game.Info(ctx, core, site.Dir())
	if err != nil {
		info.Problem = err.Error()
	}
	if info.Problem != "" {
		return []Diagnosis{{"godot", Broken, "cannot run this project", info.Problem}}
	}
	return []Diagnosis{{Name: "godot", State: Fine, Detail: info.Version + " at " + info.Godot}}
}

// examineRoles gives a line to the roles that are ready, and one to each reason why others are not.
func examineRoles(ctx context.Context, core *run.Core, site confine.Site) []Diagnosis {
	var ready []string
	var faults []Diagnosis
	for _, name := range core.Roles(site.Dir()).Names() {
		err := core.Planner.CheckRole(ctx, site, name)
		if err == nil {
			ready = append(ready, name)
			continue
		}
		if i := slices.IndexFunc(faults, func(d Diagnosis) bool { return d.Remedy == err.Error() }); i >= 0 {
			faults[i].Detail += ", " + name
		} else {
			faults = append(faults, Diagnosis{"roles", Broken, "cannot run: " + name, err.Error()})
		}
	}
	if len(ready) == 0 {
		return faults
	}
	return append([]Diagnosis{{Name: "roles", State: Fine, Detail: strings.Join(ready, ", ")}}, faults...)
}
