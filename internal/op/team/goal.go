package team

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/util/usage"
)

// findGoal settles the folder and the goal, and reads the plan if there is one yet.
func (t *team) findGoal() error {
	project, err := workspace.Find(t.Run.Dir)
	if err != nil {
		return usage.Wrap(err)
	}
	t.Run.Dir = filepath.Join(project.Root, project.Sub)
	t.Run.Task = strings.TrimSpace(t.Run.Task)
	settings, err := t.core.Settings(t.Run.Dir)
	if err != nil {
		return err
	}
	t.limit = settings.MaxRuns

	if t.PlanFile != "" {
		if err := t.usePlanFile(config.Expand(t.Run.Dir, t.PlanFile)); err != nil {
			return err
		}
	} else if t.Run.Task == "" {
		return usage.Errorf("the goal is empty: say what the team is to do, or give it a plan with --plan")
	}

	// A plan that states no goal is known by its path.
	t.key = digest(t.Run.Dir, cmp.Or(t.Run.Task, t.result.Plan))[:12]
	t.storedPlan = filepath.Join(t.core.Ledger.Store.Project(project.Root), "teams", t.key+".yaml")
	if _, err := os.Stat(t.storedPlan); err == nil && t.PlanFile == "" && !t.Fresh {
		if err := t.usePlanFile(t.storedPlan); err != nil {
			return usage.Errorf("%w (edit that file, or plan again with --fresh)", err)
		}
	}
	t.result.Goal = t.Run.Task
	t.result.Plan = cmp.Or(t.result.Plan, t.storedPlan)
	return nil
}

// usePlanFile makes a file the team's plan. Its goal counts only if the request has none.
func (t *team) usePlanFile(file string) error {
	plan, err := readPlan(file)
	if err != nil {
		return usage.Errorf("read the plan: %w", err)
	}
	t.plan = plan
	t.Run.Task = cmp.Or(t.Run.Task, strings.TrimSpace(plan.Goal))
	t.result.Plan = file
	return nil
}

// lockGoal keeps a second team off the same goal until the lock is closed.
func (t *team) lockGoal() (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(t.storedPlan), 0o700); err != nil {
		return nil, fmt.Errorf("make the folder for plans: %w", err)
	}
	lock := flock.New(strings.TrimSuffix(t.storedPlan, ".yaml") + ".lock")
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the goal: %w", err)
	}
	if !locked {
		return nil, usage.Errorf("a team is already working on this goal: \"locum list\" shows its runs")
	}
	return lock, nil
}
