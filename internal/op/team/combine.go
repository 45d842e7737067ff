package team

import (
	"cmp"
	"context"
	"slices"

	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/op/crew"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// combine makes one checked and reviewed run of the accepted work, and gives the team its status.
func (t *team) combine(ctx context.Context) {
	if ctx.Err() != nil {
		t.fail(record.Cancelled, "the team was stopped, and its work so far is kept")
		return
	}
	t.withholdRejected()
	missing := ids(t.notAccepted(t.members))
	status, reason := t.runCombined(ctx, missing)
	switch {
	case len(missing) > 0 && ctx.Err() == nil:
		t.fail(Incomplete, "the work of "+text.Count(len(missing), "task")+" is missing: "+text.List(missing, 10))
	case reason != "":
		t.fail(status, reason)
	default:
		t.crew.Change(func() { t.result.Status = status })
	}
}

// runCombined combines the accepted patches, if there are any. The reason is empty if all went well.
func (t *team) runCombined(ctx context.Context, missing []string) (status record.Status, reason string) {
	if len(pendingRuns(t.accepted)) == 0 {
		return record.Success, ""
	}
	row := &crew.Row{ID: "(combine)"}
	t.crew.Change(func() { t.result.Combined = row })
	// An error is in the row too.
	r, _ := t.crew.Run(ctx, crew.Job{Row: row, Request: t.combineRequest(missing)})
	// A branch or an apply that failed leaves the patch ready, with an error.
	if r.Error != nil {
		return row.Status, *r.Error
	}
	return row.Status, row.Reason()
}

// withholdRejected takes back the work that a reviewer or verifier among the tasks rejected, and all that builds on it.
func (t *team) withholdRejected() {
	for _, judge := range t.members {
		if !judge.foundAgainst() {
			continue
		}
		rejected := pendingRuns(ancestors(judge.needs))
		var kept []*member
		for _, m := range t.accepted {
			if t.restsOn(m, rejected) {
				t.crew.Change(func() { m.row.Note = "left out, since " + judge.task.ID + " found against the work" })
			} else {
				kept = append(kept, m)
			}
		}
		t.accepted = kept
	}
}

// restsOn reports whether m has a pending patch that is one of the runs', or builds on one.
func (t *team) restsOn(m *member, runs []string) bool {
	if !m.pending() {
		return false
	}
	stack := lists.Union(t.core.Ledger.Beneath(*m.row.Run), []string{m.row.Run.ID})
	return slices.ContainsFunc(stack, func(id string) bool { return slices.Contains(runs, id) })
}

// combineRequest asks for the accepted work as one patch. If tasks are missing, that is neither applied nor put on a branch.
func (t *team) combineRequest(missing []string) record.Request {
	request := withoutEngine(t.Run)
	request.Task = cmp.Or(request.Task, "the tasks "+text.List(ids(t.members), 10))
	request.Combine = pendingRuns(t.accepted)
	request.Checks = t.combinedChecks(t.plan)
	request.Whole = true
	if len(missing) > 0 {
		request.Delivery = record.Delivery{}
		request.Warnings = []string{"this is only part of the team's work, without: " + text.List(missing, 10)}
	}
	work := digest(request.Task, request.Combine, missing, t.plan.Review)
	request.Labels = map[string]string{labelTeam: t.key, labelWork: work}
	if !t.NoReview {
		request.Review = new(t.reviewRequest(request.Task, missing))
		request.Reviewed = t.earlierReview(work)
	}
	return request
}

func (t *team) reviewRequest(goal string, missing []string) record.Request {
	request := t.request(t.plan.Review, role.Reviewer)
	request.Task = "Judge the changes in the reference material as one piece of work. The files in your working directory have them all. " +
		"Look above all at the places where they meet. Together they are to achieve:\n\n" + goal
	if len(missing) > 0 {
		request.Task += "\n\nThese tasks are known to be missing, so judge only what is there: " + text.List(missing, TaskLimit)
	}
	return request
}

// earlierReview returns the id of a run that has already passed or rejected the same work, or "".
// That verdict stands, because asking again until a review passes would prove nothing.
func (t *team) earlierReview(work string) string {
	id := t.earlier[work].Review
	if id == "" {
		return ""
	}
	review, err := t.core.Ledger.Stored(id)
	if err == nil && (review.Status.Passed() || review.Status == record.Rejected) {
		return id
	}
	return ""
}
