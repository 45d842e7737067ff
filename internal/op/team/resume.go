package team

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/locum/locum/internal/op/crew"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
)

// recall finds earlier teams' runs. One that the user has continued by hand is replaced by what came of that.
func (t *team) recall(ctx context.Context) error {
	t.earlier = map[string]record.Result{}
	if t.Fresh {
		return nil
	}
	list, err := t.core.Ledger.List(ctx, ledger.ListOptions{Dir: t.Run.Dir})
	if err != nil {
		return fmt.Errorf("find earlier tries at the goal: %w", err)
	}
	// A run that the user continued has no labels, so it is known by the conversation of its task.
	workOfThread := map[string]string{}
	for _, r := range slices.Backward(list.Runs) {
		work := cmp.Or(r.Labels[labelWork], workOfThread[r.Thread])
		if r.Labels[labelTask] != "" {
			workOfThread[r.Thread] = work
		}
		// A run that got no further than this has nothing that an older one lacks.
		workedOnTask := workOfThread[r.Thread] != "" && (r.Attempts > 0 || r.Patch != nil)
		useful := r.Review != "" || workedOnTask
		if work != "" && useful && !r.Status.Live() {
			t.earlier[work] = r
		}
	}
	return nil
}

// earlierRun returns the newest run that was asked what m is asked.
func (t *team) earlierRun(m *member) (record.Result, bool) {
	r, found := t.earlier[t.taskRequest(m.task).Labels[labelWork]]
	return r, found
}

// resume accepts the earlier runs that broke nothing and still hold, in the order in which they ended.
func (t *team) resume(ctx context.Context) {
	var passed []ending
	for _, m := range t.members {
		r, found := t.earlierRun(m)
		if found && (r.Status.BrokeNothing() || !r.Applied.IsZero()) {
			passed = append(passed, ending{member: m, result: r})
		}
	}
	slices.SortFunc(passed, func(a, b ending) int { return a.result.Ended.Compare(b.result.Ended) })

	// The user may have edited their files since. Most often one try shows that everything still fits.
	mayConflict := !t.allFit(ctx, passed)
	for _, e := range passed {
		if !e.result.Applied.IsZero() || t.holds(e.member, e.result) {
			t.reuse(e.member.row, e.result)
			t.admit(ctx, e.member, mayConflict)
		}
	}
}

// allFit reports whether those of the runs' patches that are not applied fit onto the user's files together.
func (t *team) allFit(ctx context.Context, runs []ending) bool {
	var patches []string
	for _, e := range runs {
		if e.result.Patch != nil && e.result.Applied.IsZero() {
			patches = append(patches, e.result.ID)
		}
	}
	if len(patches) == 0 {
		return true
	}
	fit, _ := t.tryPatches(ctx, patches)
	return fit
}

// reuse gives a row an earlier run that broke nothing or was applied.
func (t *team) reuse(row *crew.Row, r record.Result) {
	t.crew.Change(func() {
		row.Run = &r
		row.RunID = r.ID
		row.Reused = true
		row.Status = r.Status
		// What the user applied counts as done, even if that took --force.
		if !r.Applied.IsZero() {
			row.Status = record.PatchReady
		}
	})
}

// holds reports whether an earlier run of m built on the work that is accepted now, and on no other.
func (t *team) holds(m *member, r record.Result) bool {
	if len(t.notAccepted(m.needs)) > 0 {
		return false
	}
	started := r.Started
	if first, err := t.core.Ledger.Stored(r.Thread); err == nil {
		started = first.Started
	}
	for _, needed := range m.needs {
		if needed.row.Run.Ended.After(started) {
			return false
		}
	}
	accepted := pendingRuns(t.accepted)
	for _, id := range t.core.Ledger.Beneath(r) {
		if !slices.Contains(accepted, id) {
			return false
		}
	}
	return true
}

// cutShort are the statuses of a run that stopped before its delegate was done.
var cutShort = []record.Status{
	record.Cancelled, record.Interrupted, record.Timeout, record.NoOutput,
	record.QuotaExhausted, record.AuthRequired, record.Denied, record.Error,
}

// unfinished returns the id of an earlier run of m that was cut short with part of the work done, or "".
func (t *team) unfinished(m *member, request record.Request) string {
	r, found := t.earlierRun(m)
	if !found || r.Patch == nil || !slices.Contains(cutShort, r.Status) {
		return ""
	}
	// A shell line starts over, since it cannot tell what it has done already.
	scripted := r.Engine == record.CommandEngine || request.Command != ""
	if scripted || !t.holds(m, r) {
		return ""
	}
	return r.ID
}
