package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// planTries lets a decomposer correct its plan once.
const planTries = 2

// decompose has a decomposer write the plan, and stores it. If that fails, the result says so.
func (t *team) decompose(ctx context.Context) error {
	req := t.request(Delegate{}, role.Decomposer)
	req.Task = t.Run.Task
	if len(t.Run.Scope) > 0 {
		req.Instructions = "The team may change only these paths: " + strings.Join(t.Run.Scope, ", ")
	}
	// What would stop any plan must do so before this one is paid for.
	anyPlan := Plan{Tasks: []Task{{Outline: Outline{ID: "any", Task: req.Task}}}}
	if err := cmp.Or(t.core.Planner.Preflight(ctx, req), t.core.Planner.Preflight(ctx, t.taskRequest(anyPlan.Tasks[0])), t.preflight(ctx, anyPlan)); err != nil {
		return err
	}
	row := &Row{ID: "(plan)"}
	t.change(func() { t.result.Planner = row })
	for try := 1; ; try++ {
		r, err := t.core.Run(ctx, req, t.begin(row))
		if t.end(row, r, err); err != nil {
			return err
		}
		answered := r.Status.Passed() || (r.Status == record.NoOutput && r.Answer != "")
		if !answered {
			t.fail(r.Status, "the decomposer made no plan: "+row.Reason())
			return nil
		}
		if err = t.adopt(ctx, r.Answer); err == nil {
			return t.store()
		}
		if try == planTries {
			t.fail(record.Error, fmt.Sprintf("the decomposer's plan cannot be used: %v (\"locum show %s\" has its answer)", err, r.ID))
			return nil
		}
		req.Continue, req.Task = r.ID, fmt.Sprintf("Your plan cannot be used: %v\n\nGive the whole plan again, corrected.", err)
	}
}

func (t *team) adopt(ctx context.Context, answer string) error {
	source := role.Plan(answer, "")
	if source == "" {
		return errors.New("there is no YAML block with a list of tasks")
	}
	plan, dropped, err := readProposal(source)
	if err == nil {
		err = t.preflight(ctx, plan)
	}
	if err != nil {
		return err
	}
	if t.plan, t.plan.Goal = plan, t.Run.Task; len(dropped) > 0 {
		t.change(func() {
			t.result.Warnings = append(t.result.Warnings, "a decomposer sets only id, task, scope and after, so its plan was kept without: "+text.List(dropped, 10))
		})
	}
	return nil
}

// store writes the plan. One that it replaces may hold the user's edits, and is kept beside it.
func (t *team) store() error {
	file := t.result.Plan
	source, err := t.plan.YAML()
	if err != nil {
		return err
	}
	if err := os.Rename(file, file+".old"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("keep the earlier plan: %w", err)
	}
	if err := renameio.WriteFile(file, []byte(source), 0o600); err != nil {
		return fmt.Errorf("save the plan: %w", err)
	}
	return nil
}
