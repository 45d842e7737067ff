package team

import (
	"cmp"
	"context"
	"slices"

	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// combine makes one checked and reviewed run of the accepted work, and gives the team its status.
func (t *team) combine(ctx context.Context) {
	if ctx.Err() != nil {
		t.fail(record.Cancelled, "the team was stopped, and its work so far is kept")
		return
	}
	t.withhold()
	missing := ids(only(t.members, func(m *member) bool { return !slices.Contains(t.accepted, m) }))
	status, reason := record.Success, ""
	if len(runs(t.accepted)) > 0 {
		row := &Row{ID: "(combine)"}
		t.change(func() { t.result.Combined = row })
		r, err := t.core.Run(ctx, t.combineRequest(missing), t.begin(row))
		t.end(row, r, err)
		// A branch or an apply that failed leaves the patch ready, with an error.
		if status, reason = row.Status, row.Reason(); r.Error != nil {
			reason = *r.Error
		}
	}
	switch {
	case len(missing) > 0 && ctx.Err() == nil:
		t.fail(Incomplete, "the work of "+text.Count(len(missing), "task")+" is missing: "+text.List(missing, 10))
	case reason != "":
		t.fail(status, reason)
	default:
		t.change(func() { t.result.Status = status })
	}
}

// withhold takes back the work that a reviewer or verifier among the tasks rejected, and all that builds on it.
func (t *team) withhold() {
	for _, judge := range t.members {
		if r := judge.row.Run; r == nil || r.Patch != nil || (r.Status != record.Rejected && r.Status != record.ChecksFailed) {
			continue
		}
		gone := runs(ancestors(judge.needs))
		t.accepted = slices.DeleteFunc(t.accepted, func(m *member) bool {
			out := m.pending() && slices.ContainsFunc(append(t.core.Ledger.Beneath(*m.row.Run), m.row.Run.ID), func(id string) bool { return slices.Contains(gone, id) })
			if out {
				t.change(func() { m.row.Note = "left out, since " + judge.task.ID + " found against the work" })
			}
			return out
		})
	}
}

func (t *team) combineRequest(missing []string) record.Request {
	req := t.Run
	req.Engine, req.Command, req.Model, req.Effort = "", "", "", ""
	req.Task = cmp.Or(req.Task, "the tasks "+text.List(ids(t.members), 10))
	req.Combine, req.Checks, req.Whole = runs(t.accepted), t.checks(t.plan), true
	task := "Judge the changes in the reference material as one piece of work. The files in your working directory have them all. " +
		"Look above all at the places where they meet. Together they are to achieve:\n\n" + req.Task
	if len(missing) > 0 {
		req.Delivery = record.Delivery{}
		req.Warnings = []string{"this is only part of the team's work, without: " + text.List(missing, 10)}
		task += "\n\nThese tasks are known to be missing, so judge only what is there: " + text.List(missing, TaskLimit)
	}
	work := digest(req.Task, req.Combine, missing, t.plan.Review)
	req.Labels = map[string]string{labelTeam: t.key, labelWork: work}
	if t.NoReview {
		return req
	}
	review := t.request(t.plan.Review, role.Reviewer)
	review.Task = task
	req.Review = &review
	// The same work keeps its verdict: asking again until a review passes would prove nothing.
	if id := t.earlier[work].Review; id != "" {
		if r, err := t.core.Ledger.Stored(id); err == nil && (r.Status.Passed() || r.Status == record.Rejected) {
			req.Reviewed = id
		}
	}
	return req
}
