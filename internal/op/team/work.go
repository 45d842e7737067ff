package team

import (
	"context"
	"slices"

	"github.com/locum/locum/internal/op/crew"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// member is a task while the team works. Only the goroutine in work changes it, but for its row's activity.
type member struct {
	task  Task
	row   *crew.Row
	needs []*member
	// clashed is the try that passed but did not fit with others' work, and redos counts such tries.
	clashed *record.Result
	redos   int
}

// pending reports whether the member has a patch that is not in the user's files yet.
func (m *member) pending() bool {
	return m.row.Run != nil && m.row.Run.Patch != nil && m.row.Run.Applied.IsZero()
}

// foundAgainst reports whether the member judged other work, and did not pass it.
func (m *member) foundAgainst() bool {
	r := m.row.Run
	return r != nil && r.Patch == nil && (r.Status == record.Rejected || r.Status == record.ChecksFailed)
}

// ending is what came of a member's run.
type ending struct {
	member *member
	result record.Result
}

// work runs every task as soon as those that it needs are accepted, until no more can run.
func (t *team) work(ctx context.Context) {
	t.makeMembers()
	t.resume(ctx)
	for {
		for _, m := range t.members {
			if t.crew.Running() < t.limit && ctx.Err() == nil && t.ready(m) {
				t.crew.Start(ctx, crew.Job{Row: m.row, Request: t.nextRequest(m)})
			}
		}
		ended := t.crew.Next()
		if ended == nil {
			break
		}
		m := t.members[slices.IndexFunc(t.members, func(m *member) bool { return m.row == ended })]
		if ended.Status.BrokeNothing() {
			t.admit(ctx, m, len(t.rivals(m)) > 0)
		}
	}
	t.closeWaiting(ctx)
}

// closeWaiting says of each member that is still waiting why it never started.
func (t *team) closeWaiting(ctx context.Context) {
	t.crew.Change(func() {
		for _, m := range t.members {
			if m.row.Status != crew.Waiting {
				continue
			}
			if ctx.Err() != nil {
				m.row.Status = record.Cancelled
				m.row.Note = "it had not started"
			} else {
				m.row.Status = crew.Skipped
				m.row.Note = "it needs " + text.List(ids(t.notAccepted(m.needs)), 5)
			}
		}
	})
}

// makeMembers gives each task of the plan a member and a row.
func (t *team) makeMembers() {
	rows := make([]crew.Row, len(t.plan.Tasks))
	byID := map[string]*member{}
	for i, task := range t.plan.Tasks {
		rows[i] = crew.Row{ID: task.ID, Status: crew.Waiting}
		byID[task.ID] = &member{task: task, row: &rows[i]}
		t.members = append(t.members, byID[task.ID])
	}
	for _, m := range t.members {
		for _, id := range m.task.After {
			m.needs = append(m.needs, byID[id])
		}
	}
	t.crew.Change(func() { t.result.Tasks = rows })
}

// notAccepted returns those of the members whose work is not accepted.
func (t *team) notAccepted(members []*member) []*member {
	return lists.Filter(members, func(m *member) bool { return !slices.Contains(t.accepted, m) })
}

// ready reports whether a member can start now.
func (t *team) ready(m *member) bool {
	if m.row.Status != crew.Waiting || len(t.notAccepted(m.needs)) > 0 {
		return false
	}
	if m.clashed == nil {
		return true
	}
	// A redo waits while another is at work on the same files, or each would only clash again.
	for _, other := range t.members {
		redoing := other.clashed != nil && other.row.Status == record.Running
		if redoing && overlap(m.clashed.ChangedPaths, other.clashed.ChangedPaths) {
			return false
		}
	}
	return true
}

// nextRequest asks for a member's next run: on top of all that it needs, and of all that it clashed with.
func (t *team) nextRequest(m *member) record.Request {
	request := t.taskRequest(m.task)
	under := ancestors(m.needs)
	if m.clashed != nil {
		under = append(under, t.touching(m.clashed.ChangedPaths)...)
		request.Context = t.clashContext(m)
	} else if id := t.unfinished(m, request); id != "" {
		request.Continue = id
		request.Task = ""
		return request
	}
	request.On = pendingRuns(lists.Filter(t.accepted, func(a *member) bool { return slices.Contains(under, a) }))
	return request
}

// ancestors returns the members and all that they need, however indirectly.
func ancestors(members []*member) []*member {
	all := slices.Clone(members)
	for i := 0; i < len(all); i++ {
		all = lists.Union(all, all[i].needs)
	}
	return all
}

// ids returns the ids of the members' tasks.
func ids(members []*member) []string {
	var names []string
	for _, m := range members {
		names = append(names, m.task.ID)
	}
	return names
}

// pendingRuns returns the ids of the runs that hold the members' pending patches.
func pendingRuns(members []*member) []string {
	var runs []string
	for _, m := range lists.Filter(members, (*member).pending) {
		runs = append(runs, m.row.Run.ID)
	}
	return runs
}
