// Package team carries out a goal as several ordinary runs: one that plans, one for each task, and one that combines them.
// All that it remembers is the plan's file and the labels on those runs.
package team

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/usage"
)

// Request asks for a team.
type Request struct {
	// Run has the goal as its Task. Its delegate, exceptions and limits go to every run;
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

// team is one call of Run.
type team struct {
	Request
	core *run.Core
	key  string
	plan Plan
	// limit is how many tasks work at once.
	limit int
	// earlier holds the newest finished run for each labelWork.
	earlier map[string]record.Result

	members []*member
	// accepted are the members whose work passed and fits together, in an order in which it can be applied.
	accepted []*member

	// mu guards result, whose rows change while runs report.
	mu     sync.Mutex
	result Result
	watch  func(Result)
}

// Run carries out a goal. watch, if set, hears how things stand after each change, one call at a time, and must not block.
// Ending ctx cancels the runs, which keep their work. An error means that no task started.
func Run(ctx context.Context, core *run.Core, req Request, watch func(Result)) (Result, error) {
	t := &team{Request: req, core: core, watch: watch, result: Result{Schema: Schema, Status: record.Running, Tasks: []Row{}, Warnings: []string{}}}
	lock, err := t.open(ctx)
	if err != nil {
		return t.result, err
	}
	defer lock.Close()
	if t.plan.Tasks == nil {
		err = t.decompose(ctx)
	} else {
		err = t.preflight(ctx, t.plan)
	}
	switch {
	case err != nil:
		return t.result, err
	case t.result.Error != nil:
	case t.PlanOnly:
		t.result.Status = record.Success
		t.result.PlanText, err = t.plan.YAML()
	default:
		t.work(ctx)
		t.combine(ctx)
	}
	return t.result, err
}

// open finds the plan, if there is one yet, and the earlier runs. The lock keeps a second team off the same goal.
func (t *team) open(ctx context.Context) (*flock.Flock, error) {
	project, err := workspace.Find(t.Run.Dir)
	if err != nil {
		return nil, usage.Wrap(err)
	}
	t.Run.Dir, t.Run.Task = filepath.Join(project.Root, project.Sub), strings.TrimSpace(t.Run.Task)
	settings, err := t.core.Settings(t.Run.Dir)
	if err != nil {
		return nil, err
	}
	if t.limit = settings.MaxRuns; t.PlanFile != "" {
		if err := t.read(config.Expand(t.Run.Dir, t.PlanFile)); err != nil {
			return nil, err
		}
	} else if t.Run.Task == "" {
		return nil, usage.Errorf("the goal is empty: say what the team is to do, or give it a plan with --plan")
	}
	t.key = digest(t.Run.Dir, cmp.Or(t.Run.Task, t.result.Plan))[:12]
	stored := filepath.Join(t.core.Ledger.Store.Project(project.Root), "teams", t.key+".yaml")
	if _, err := os.Stat(stored); err == nil && t.PlanFile == "" && !t.Fresh {
		if err := t.read(stored); err != nil {
			return nil, usage.Errorf("%w (edit that file, or plan again with --fresh)", err)
		}
	}
	t.result.Goal, t.result.Plan = t.Run.Task, cmp.Or(t.result.Plan, stored)
	if err := cmp.Or(t.core.Planner.Preflight(ctx, t.placeholder()), os.MkdirAll(filepath.Dir(stored), 0o700)); err != nil {
		return nil, err
	}
	lock := flock.New(strings.TrimSuffix(stored, ".yaml") + ".lock")
	if free, err := lock.TryLock(); !free {
		return nil, cmp.Or(err, usage.Errorf("a team is already working on this goal: \"locum list\" shows its runs"))
	}
	if err := t.recall(ctx); err != nil {
		return nil, cmp.Or(err, lock.Close())
	}
	return lock, nil
}

func (t *team) read(file string) (err error) {
	if t.plan, err = readPlan(file); err != nil {
		return usage.Errorf("read the plan: %w", err)
	}
	t.Run.Task, t.result.Plan = cmp.Or(t.Run.Task, strings.TrimSpace(t.plan.Goal)), file
	return nil
}

// placeholder has the flags of the combined run, so that a bad one is refused before there is anything to combine.
func (t *team) placeholder() record.Request {
	req := t.Run
	req.Engine, req.Model, req.Effort, req.Command = "", "", "", ":"
	return req
}

// recall finds earlier teams' runs. One that the user has continued by hand is replaced by what came of that.
func (t *team) recall(ctx context.Context) error {
	t.earlier = map[string]record.Result{}
	if t.Fresh {
		return nil
	}
	list, err := t.core.Ledger.List(ctx, ledger.ListOptions{Dir: t.Run.Dir})
	threads := map[string]string{}
	for _, r := range slices.Backward(list.Runs) {
		work := cmp.Or(r.Labels[labelWork], threads[r.Thread])
		if r.Labels[labelTask] != "" {
			threads[r.Thread] = work
		}
		// A run that got no further than this has nothing that an older one lacks.
		useful := r.Review != "" || (threads[r.Thread] != "" && (r.Attempts > 0 || r.Patch != nil))
		if work != "" && useful && !r.Status.Live() {
			t.earlier[work] = r
		}
	}
	return err
}

// preflight refuses a plan that could not be carried out, before any of it is.
func (t *team) preflight(ctx context.Context, p Plan) error {
	for _, task := range p.Tasks {
		if err := t.core.Planner.Preflight(ctx, t.taskRequest(task)); err != nil {
			return fmt.Errorf("task %s: %w", task.ID, err)
		}
	}
	whole := t.placeholder()
	if whole.Checks = t.checks(p); len(p.Checks) > 0 {
		if err := t.core.Planner.Preflight(ctx, whole); err != nil {
			return fmt.Errorf("the plan's checks: %w", err)
		}
	}
	if t.NoReview {
		return nil
	}
	review := t.request(p.Review, role.Reviewer)
	if r, err := t.core.Roles(t.Run.Dir).Load(review.Role); err == nil && !r.Judges() {
		return usage.Errorf("role %s cannot review: that takes a role with the verdict pass, and the access read or run", r.Name)
	}
	if err := t.core.Planner.Preflight(ctx, review); err != nil {
		return fmt.Errorf("the review (--no-review skips it): %w", err)
	}
	return nil
}

// checks are those of the combined result. None means the project's.
func (t *team) checks(p Plan) []string {
	if len(t.Run.Checks) > 0 || t.Run.NoCheck {
		return t.Run.Checks
	}
	return p.Checks
}

// request is what all of the team's delegates are given.
func (t *team) request(d Delegate, usualRole string) record.Request {
	req := t.Run
	req.Task = ""
	req.Scope = nil
	req.Delivery = record.Delivery{}
	// The checks are for the combined patch, and so is the user's consent to go without them.
	req.Checks = nil
	req.SkipChecks = true
	req.NoCheck = false
	if d.Command != "" || (d.Engine != "" && !strings.EqualFold(d.Engine, req.Engine)) {
		req.Engine, req.Command, req.Model, req.Effort = d.Engine, d.Command, "", ""
	}
	req.Role, req.Model, req.Effort = cmp.Or(d.Role, usualRole), cmp.Or(d.Model, req.Model), cmp.Or(d.Effort, req.Effort)
	req.Labels = map[string]string{labelTeam: t.key}
	return req
}

// taskRequest runs only the task's own checks, since the project's may pass only once every task is in.
func (t *team) taskRequest(task Task) record.Request {
	req := t.request(task.Delegate, role.Worker)
	req.Task, req.Scope = task.Task, task.Scope
	if len(req.Scope) == 0 {
		req.Scope = t.Run.Scope
	}
	if len(task.Checks) > 0 && !t.Run.NoCheck {
		req.Checks = task.Checks
		req.SkipChecks = false
	}
	req.Instructions = "Your task is one of several. Others do the rest, some at this moment, so checks of the whole project may not pass yet."
	if t.Run.Task != "" {
		req.Instructions += " The goal that they serve together:\n\n" + t.Run.Task
	}
	req.Labels[labelTask], req.Labels[labelWork] = task.ID, digest(t.Run.Dir, t.Run.Task, task)
	return req
}

func digest(values ...any) string {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(values) // plain data, to a writer that cannot fail
	return hex.EncodeToString(sum.Sum(nil)[:16])
}
