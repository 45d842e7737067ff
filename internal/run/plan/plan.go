// Package plan turns what was asked into what will be done. Making a plan starts and stores nothing, so every error
// of the caller's shows before any work, and nothing changes a plan afterwards.
package plan

import (
	"cmp"
	"context"
	"time"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/scope"
	"github.com/locum/locum/internal/run/agents"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/run/verdict"
	"github.com/locum/locum/internal/run/verify"
	"github.com/locum/locum/internal/util/usage"
)

// Planner makes plans. It is safe for concurrent use.
type Planner struct {
	Paths  config.Paths
	Ledger *ledger.Ledger
	Agents agents.Registry
}

// Plan is all that is decided about a run before it starts.
type Plan struct {
	Asked
	Casting
	// Fallbacks take the place of Casting, in order, when its engine lacks quota or a sign-in.
	Fallbacks []Fallback
	// Scope holds the request's globs, relative to the project's root.
	Scope scope.Scope
	// Checks say whose checks the patch gets. Without any, none are planned.
	Checks []verify.Source
	// Repairs is how often failed checks may be handed back.
	Repairs int
	// Limits are all set.
	Limits record.Limits
	// Policy is what the run must do to pass.
	Policy verdict.Policy
}

// Make returns the plan for a request. It leaves the request as it is.
func (p Planner) Make(ctx context.Context, request record.Request) (Plan, error) {
	if confine.Inside() {
		return Plan{}, usage.Errorf("a delegate cannot start locum runs of its own: do this task yourself")
	}
	if request.Name != "" && !record.ValidName(request.Name) {
		return Plan{}, usage.Errorf("%q cannot name a run: use up to %d lower-case letters, digits, - and _, but not \"last\" or a leading -",
			request.Name, record.NameLimit)
	}
	asked, err := p.Resolve(ctx, request)
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Asked: asked}
	plan.Scope, err = scope.Parse(asked.Site.Project.Root, asked.Site.Project.Sub, asked.Request.Scope)
	if err != nil {
		return Plan{}, usage.Wrap(err)
	}
	if asked.Delegates() {
		plan.Casting, err = p.cast(asked, plan.Scope)
		if err != nil {
			return Plan{}, err
		}
		plan.Fallbacks, err = p.fallbacks(asked, plan.Scope, plan.Casting)
		if err != nil {
			return Plan{}, err
		}
	}
	plan.Policy = policy(asked, plan.Casting)
	plan.Checks = checkSources(asked, plan.Policy.ReadOnly)
	plan.Repairs = repairs(asked.Request.Checking, asked.Site.Settings)
	plan.Limits = limits(asked.Request.Limits, asked.Site.Settings)

	if err := validate(ctx, plan); err != nil {
		return Plan{}, usage.Wrap(err)
	}
	// This comes last, because it may start Godot.
	if err := p.checkSetup(ctx, asked.Site, plan.Casting); err != nil {
		return Plan{}, err
	}
	return plan, nil
}

// Preflight says why a request could not start, if it could not. Unlike a run, it counts a missing agent as bad usage.
func (p Planner) Preflight(ctx context.Context, request record.Request) error {
	plan, err := p.Make(ctx, request)
	if err != nil || !plan.Delegates() {
		return err
	}
	_, err = plan.Engine.Locate(plan.Options)
	return usage.Wrap(err)
}

func policy(asked Asked, c Casting) verdict.Policy {
	request := asked.Request
	readOnly := request.ReadOnly || c.Role.Access == role.Read
	reports := map[role.Kind]verdict.ReportKind{
		role.DoneKind: verdict.OwnWork,
		role.PassKind: verdict.Judgement,
		role.PlanKind: verdict.TeamPlan,
	}
	return verdict.Policy{
		Demands:       request.Demands,
		Consent:       request.Consent,
		KnownFailures: asked.Site.Settings.Checks.KnownFailures,
		Without:       asked.Site.Settings.Checks.Without,
		Task:          request.Task,
		ReadOnly:      readOnly,
		WantsChange:   c.Engine != nil && !readOnly && c.Role.Delivers(),
		Advisory:      request.Advisory,
		Scripted:      scripted(c.Engine),
		Report:        reports[c.Role.Verdict],
		Judges:        c.Role.Judges(),
	}
}

func scripted(e engine.Engine) bool { return e != nil && e.Name() == record.CommandEngine }

// checkSources says whose checks a patch gets. A combined patch gets those that its parts would get one by one,
// unless its request names others, or asks for the whole project's as well as those that the parts named.
func checkSources(asked Asked, readOnly bool) []verify.Source {
	request := asked.Request
	if readOnly && len(request.Checks) == 0 {
		return nil
	}
	requests := []record.Request{request}
	switch {
	case request.Whole:
		for _, part := range asked.Parts {
			if len(part.Checks) > 0 {
				requests = append(requests, part)
			}
		}
	case len(asked.Parts) > 0 && len(request.Checks) == 0:
		requests = asked.Parts
	}
	var sources []verify.Source
	for _, r := range requests {
		sources = append(sources, verify.Source{Dir: r.Dir, Commands: r.Checks, ChosenBy: r.ChecksBy})
	}
	return sources
}

func repairs(asked record.Checking, s config.Settings) int {
	if asked.NoRepair {
		return 0
	}
	return cmp.Or(asked.Repair, *s.Repair)
}

func limits(asked record.Limits, s config.Settings) record.Limits {
	timeout := cmp.Or(asked.Timeout, time.Duration(s.Timeout))
	return record.Limits{
		Timeout:      timeout,
		Silence:      cmp.Or(asked.Silence, time.Duration(s.Silence)),
		CheckTimeout: min(timeout, cmp.Or(asked.CheckTimeout, time.Duration(s.Checks.Timeout))),
	}
}
