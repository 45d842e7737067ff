package team

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/google/renameio/v2"

	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/op/crew"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/scope"
	"github.com/locum/locum/internal/util/text"
)

// planTries lets a decomposer correct its plan once.
const planTries = 2

// decompose has a decomposer write the plan, and stores it. If that fails, the result says so.
func (t *team) decompose(ctx context.Context) error {
	request := t.request(Delegate{}, role.Decomposer)
	request.Task = t.Run.Task
	if len(t.Run.Scope) > 0 {
		request.Instructions = "The team may change only these paths: " + scope.Scope(t.Run.Scope).String()
	}
	if err := t.preflightPlanning(ctx, request); err != nil {
		return err
	}

	row := &crew.Row{ID: "(plan)"}
	t.crew.Change(func() { t.result.Planner = row })
	for try := 1; ; try++ {
		r, err := t.crew.Run(ctx, crew.Job{Row: row, Request: request})
		if err != nil {
			return err
		}
		answered := r.Status.Passed() || (r.Status == record.NoOutput && r.Answer != "")
		if !answered {
			t.fail(r.Status, "the decomposer made no plan: "+row.Reason())
			return nil
		}
		flaw := t.adopt(ctx, r.Answer)
		if flaw == nil {
			return t.storePlan()
		}
		if try == planTries {
			t.fail(record.Error, fmt.Sprintf("the decomposer's plan cannot be used: %v (\"locum show %s\" has its answer)", flaw, r.ID))
			return nil
		}
		request.Continue = r.ID
		request.Task = fmt.Sprintf("Your plan cannot be used: %v\n\nGive the whole plan again, corrected.", flaw)
	}
}

// preflightPlanning finds what would stop the decomposer, or any plan of its, before that plan is paid for.
func (t *team) preflightPlanning(ctx context.Context, decomposer record.Request) error {
	if err := t.core.Planner.Preflight(ctx, decomposer); err != nil {
		return err
	}
	// The task is tried alone first, so that an error does not name a task which the user never wrote.
	anyTask := Task{Outline: Outline{ID: "any", Task: decomposer.Task}}
	if err := t.core.Planner.Preflight(ctx, t.taskRequest(anyTask)); err != nil {
		return err
	}
	return t.preflight(ctx, Plan{Tasks: []Task{anyTask}})
}

// adopt makes the plan in a decomposer's answer the team's. An error says what is wrong with it.
func (t *team) adopt(ctx context.Context, answer string) error {
	source := role.Plan(answer, "")
	if source == "" {
		return errors.New("there is no YAML block with a list of tasks")
	}
	plan, dropped, err := readProposal(source)
	if err != nil {
		return err
	}
	if err := t.preflight(ctx, plan); err != nil {
		return err
	}
	plan.Goal = t.Run.Task
	t.plan = plan
	if len(dropped) > 0 {
		warning := "a decomposer sets only id, task, scope and after, so its plan was kept without: " + text.List(dropped, 10)
		t.crew.Change(func() { t.result.Warnings = append(t.result.Warnings, warning) })
	}
	return nil
}

// storePlan writes the plan. One that it replaces may hold the user's edits, and is kept beside it.
func (t *team) storePlan() error {
	file := t.result.Plan
	source, err := t.plan.YAML()
	if err != nil {
		return fmt.Errorf("write out the plan: %w", err)
	}
	if err := os.Rename(file, file+".old"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("keep the earlier plan: %w", err)
	}
	if err := renameio.WriteFile(file, []byte(source), 0o600); err != nil {
		return fmt.Errorf("save the plan: %w", err)
	}
	return nil
}
