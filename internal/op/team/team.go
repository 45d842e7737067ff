// Package team carries out a goal as several ordinary runs: one that plans, one for each task, and one that combines them.
// All that it remembers is the plan's file and the labels on those runs.
package team

import (
	"context"
	"fmt"
	"sync"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
)

// Request asks for a team.
type Request struct {
	// Run has the goal as its Task. Its delegate, exceptions, waivers and limits go to every run;
	// its scope, checks, branch and apply are for the combined result.
	Run record.Request
	// PlanFile is the user's own plan. Without one, a decomposer writes it.
	PlanFile string
	PlanOnly bool
	NoReview bool
	// Fresh uses nothing from earlier tries at this goal.
	Fresh bool
}

// The labels of a team's runs.
const (
	labelTeam = "team"
	labelTask = "team.task"
	// labelWork is a digest of what the run was asked. A later team that asks the same can use its result.
	labelWork = "team.work"
)

// Key returns what the runs of one team have in common, or "" for a run that is in none.
func Key(r record.Result) string { return r.Labels[labelTeam] }

// team is one call of Run.
type team struct {
	Request
	core *run.Core
	// key names the goal, in the labels of its runs and in the name of its stored plan.
	key  string
	plan Plan
	// storedPlan is the file in which a decomposer's plan for this goal is kept.
	storedPlan string
	// limit is how many tasks work at once.
	limit int
	// earlier holds the newest finished run for each labelWork.
	earlier map[string]record.Result

	members []*member
	// accepted are the members whose work broke nothing and fits together, in an order in which it can be applied.
	accepted []*member

	// mu guards result, whose rows change while runs report.
	mu     sync.Mutex
	result Result
	watch  func(Result)
}

// Run carries out a goal. watch, if set, hears how things stand after each change, one call at a time, and must not block.
// Ending ctx cancels the runs, which keep their work. An error means that no task started.
func Run(ctx context.Context, core *run.Core, request Request, watch func(Result)) (Result, error) {
	t := &team{Request: request, core: core, watch: watch}
	t.result = Result{Schema: Schema, Status: record.Running, Tasks: []Row{}, Warnings: []string{}}
	if err := t.findGoal(); err != nil {
		return t.result, err
	}
	if err := t.core.Planner.Preflight(ctx, t.placeholder()); err != nil {
		return t.result, err
	}
	lock, err := t.lockGoal()
	if err != nil {
		return t.result, err
	}
	defer lock.Close()
	err = t.carryOut(ctx)
	return t.result, err
}

// carryOut takes the team from its goal to its result. The caller holds the goal's lock.
func (t *team) carryOut(ctx context.Context) error {
	if err := t.recall(ctx); err != nil {
		return err
	}
	var err error
	if t.plan.Tasks == nil {
		err = t.decompose(ctx)
	} else {
		err = t.preflight(ctx, t.plan)
	}
	// A decomposer that made no usable plan has already failed the team.
	if err != nil || t.result.Error != nil {
		return err
	}

	if t.PlanOnly {
		t.result.Status = record.Success
		t.result.PlanText, err = t.plan.YAML()
		if err != nil {
			return fmt.Errorf("write out the plan: %w", err)
		}
		return nil
	}
	t.work(ctx)
	t.combine(ctx)
	return nil
}
