package team

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/scope"
	"github.com/locum/locum/internal/util/usage"
)

// Roles returns those that a team's runs have, unless its plan names others.
func Roles() []string { return []string{role.Decomposer, role.Worker, role.Reviewer} }

// request returns what all of the team's delegates are given.
func (t *team) request(d Delegate, usualRole string) record.Request {
	request := t.Run
	request.Task = ""
	request.Name = ""
	request.Scope = nil
	request.Delivery = record.Delivery{}
	// The checks are for the combined patch, and so is the user's consent to go without them.
	request.Checks = nil
	request.SkipChecks = true
	request.NoCheck = false

	otherEngine := d.Engine != "" && !strings.EqualFold(d.Engine, request.Engine)
	if d.Command != "" || otherEngine {
		request = withoutEngine(request)
		request.Engine = d.Engine
		request.Command = d.Command
	}
	request.Role = cmp.Or(d.Role, usualRole)
	request.Model = cmp.Or(d.Model, request.Model)
	request.Effort = cmp.Or(d.Effort, request.Effort)
	request.Labels = map[string]string{labelTeam: t.key}
	return request
}

// withoutEngine takes the choice of an engine out of a request, and the model and effort that go with it.
func withoutEngine(request record.Request) record.Request {
	request.Engine = ""
	request.Command = ""
	request.Model = ""
	request.Effort = ""
	return request
}

// taskRequest runs only the task's own checks, since the project's may pass only once every task is in.
func (t *team) taskRequest(task Task) record.Request {
	request := t.request(task.Delegate, role.Worker)
	request.Task = task.Task
	request.Scope = scope.Scope(task.Scope).Under(t.Run.Scope)
	if len(task.Checks) > 0 && !t.Run.NoCheck {
		request.Checks = task.Checks
		request.SkipChecks = false
	}
	request.Instructions = "Your task is one of several. Others do the rest, some at this moment, so checks of the whole project may not pass yet."
	if t.Run.Task != "" {
		request.Instructions += " The goal that they serve together:\n\n" + t.Run.Task
	}
	request.Labels[labelTask] = task.ID
	request.Labels[labelWork] = digest(t.Run.Dir, t.Run.Task, task)
	return request
}

// placeholder has the flags of the combined run, so that a bad one is refused before there is anything to combine.
func (t *team) placeholder() record.Request {
	request := withoutEngine(t.Run)
	request.Command = ":"
	// The line is never run, so it is not a model's.
	request.FromModel = false
	return request
}

// combinedChecks returns the checks of the combined result. None means the project's.
func (t *team) combinedChecks(p Plan) []string {
	if len(t.Run.Checks) > 0 || t.Run.NoCheck {
		return t.Run.Checks
	}
	return p.Checks
}

// preflight refuses a plan that could not be carried out, before any of it is.
func (t *team) preflight(ctx context.Context, p Plan) error {
	for _, task := range p.Tasks {
		if err := t.core.Planner.Preflight(ctx, t.taskRequest(task)); err != nil {
			return fmt.Errorf("task %s: %w", task.ID, err)
		}
	}
	if len(p.Checks) > 0 {
		combined := t.placeholder()
		combined.Checks = t.combinedChecks(p)
		if err := t.core.Planner.Preflight(ctx, combined); err != nil {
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

// digest returns a short name that changes whenever one of the values does.
func digest(values ...any) string {
	sum := sha256.New()
	// The values are plain data, and a hash accepts every write.
	_ = json.NewEncoder(sum).Encode(values)
	return hex.EncodeToString(sum.Sum(nil)[:16])
}
