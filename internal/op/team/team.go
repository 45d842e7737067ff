// Package team carries out a goal as several ordinary runs: one that plans, one for each task, and one that combines them.
// All that it remembers for a later try is the plan's file and the labels on those runs.
package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/locum/locum/internal/op/crew"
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

	crew *crew.Crew
	// result changes only through the crew, since its rows change while runs report.
	result Result
}

// SuperviseCommand is the hidden argument with which locum leads a team in the background.
const SuperviseCommand = "__team"

// Run carries out a goal. watch, if set, hears how things stand after each change, one call at a time, and must not block.
// Ending ctx cancels the runs, which keep their work. An error means that no task started.
func Run(ctx context.Context, core *run.Core, request Request, watch func(Result)) (Result, error) {
	t := &team{Request: request, core: core, result: newResult()}
	options := crew.Options{}
	if watch != nil {
		options.OnChange = func() { watch(t.result.clone()) }
	}
	err := t.lead(ctx, options)
	return t.result, err
}

// Start begins a team that outlives this process, and returns its lead once its first run exists. The folder must be absolute.
func Start(ctx context.Context, core *run.Core, request Request) (record.Result, error) {
	return core.Detach(ctx, SuperviseCommand, request)
}

// Supervise is the other end of Start.
func Supervise(ctx context.Context, core *run.Core) error {
	t := &team{core: core, result: newResult()}
	caller, err := core.Attach(&t.Request)
	if err != nil {
		return err
	}
	err = t.lead(ctx, crew.Options{Caller: caller})
	caller.Refuse(err)
	return err
}

// lead checks the request, and then holds the goal's lock and the team's record while the team works.
func (t *team) lead(ctx context.Context, options crew.Options) error {
	if err := t.findGoal(); err != nil {
		return err
	}
	if err := t.core.Planner.Preflight(ctx, t.placeholder()); err != nil {
		return err
	}
	lock, err := t.lockGoal()
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := t.reclaimName(ctx); err != nil {
		return err
	}

	options.Kind = record.Team
	options.State = t.state
	options.Warn = func(warning string) { t.result.Warnings = append(t.result.Warnings, warning) }
	options.Request = t.Run
	options.Request.Task = cmp.Or(t.Run.Task, t.result.Plan)
	options.Request.Labels = map[string]string{labelTeam: t.key}
	maps.Copy(options.Request.Labels, t.Run.Labels)
	ctx, t.crew, err = crew.Open(ctx, t.core, options)
	if err != nil {
		return err
	}
	if err := t.carryOut(ctx); err != nil {
		return t.crew.Abort(ctx, err)
	}
	// Whoever waits for the team may start it again at once.
	if err := lock.Close(); err != nil {
		return t.crew.Abort(ctx, fmt.Errorf("unlock the goal: %w", err))
	}
	return t.close(ctx)
}

// reclaimName frees the team's name from an earlier try at the same goal. That try's runs stay.
func (t *team) reclaimName(ctx context.Context) error {
	if t.Run.Name == "" {
		return nil
	}
	earlier, err := t.core.Ledger.Get(ctx, t.Run.Dir, t.Run.Name)
	if err != nil || earlier.Lead == nil || earlier.Status.Live() || Key(earlier) != t.key {
		// If another run has the name, publishing the team says so.
		return nil
	}
	if err := t.core.Ledger.Remove(earlier); err != nil {
		return fmt.Errorf("take the name from the earlier team: %w", err)
	}
	return nil
}

// close records how the team ended.
func (t *team) close(ctx context.Context) error {
	var failure error
	if t.result.Error != nil {
		failure = errors.New(*t.result.Error)
	}
	outcome := ""
	if t.result.Combined != nil {
		outcome = t.result.Combined.RunID
	}
	err := t.crew.Close(ctx, outcome, failure)
	t.result = t.result.withLead(t.crew.Lead())
	return err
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
