package team

import (
	"context"
	"slices"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// member is a task while the team works. Only the goroutine in work changes it, but for its row's activity.
type member struct {
	task  Task
	row   *Row
	needs []*member
	// clashed is the try that passed but did not fit with others' work, and redos counts such tries.
	clashed *record.Result
	redos   int
}

// pending reports whether the member has a patch that is not in the user's files yet.
func (m *member) pending() bool {
	return m.row.Run != nil && m.row.Run.Patch != nil && m.row.Run.Applied.IsZero()
}

// ending is what came of a member's run.
type ending struct {
	member *member
	result record.Result
	err    error
}

// work runs every task as soon as those that it needs are accepted, until no more can run.
func (t *team) work(ctx context.Context) {
	t.enlist()
	t.resume(ctx)
	ended, running := make(chan ending), 0
	for {
		for _, m := range t.members {
			if running < t.limit && ctx.Err() == nil && t.ready(m) {
				running++
				req, watch := t.brief(m), t.begin(m.row)
				go func() {
					r, err := t.core.Run(ctx, req, watch)
					ended <- ending{m, r, err}
				}()
			}
		}
		if running == 0 {
			break
		}
		e := <-ended
		running--
		if t.end(e.member.row, e.result, e.err); e.member.row.Status.Passed() {
			t.admit(ctx, e.member, t.rivals(e.member) != nil)
		}
	}
	t.change(func() {
		for _, m := range t.members {
			if m.row.Status != Waiting {
				continue
			}
			if m.row.Status, m.row.Note = Skipped, "it needs "+text.List(ids(t.unmet(m)), 5); ctx.Err() != nil {
				m.row.Status, m.row.Note = record.Cancelled, "it had not started"
			}
		}
	})
}

func (t *team) enlist() {
	rows, byID := make([]Row, len(t.plan.Tasks)), map[string]*member{}
	for i, task := range t.plan.Tasks {
		rows[i] = Row{ID: task.ID, Status: Waiting}
		byID[task.ID] = &member{task: task, row: &rows[i]}
		t.members = append(t.members, byID[task.ID])
	}
	for _, m := range t.members {
		for _, id := range m.task.After {
			m.needs = append(m.needs, byID[id])
		}
	}
	t.change(func() { t.result.Tasks = rows })
}

func (t *team) unmet(m *member) []*member {
	return only(m.needs, func(n *member) bool { return !slices.Contains(t.accepted, n) })
}

// ready holds back a redo while another is at work on the same files, or each would only clash again.
func (t *team) ready(m *member) bool {
	return m.row.Status == Waiting && len(t.unmet(m)) == 0 && !slices.ContainsFunc(t.members, func(o *member) bool {
		return m.clashed != nil && o.clashed != nil && o.row.Status == record.Running && overlap(m.clashed.ChangedPaths, o.clashed.ChangedPaths)
	})
}

// brief is the request for a member's next run: on top of all that it needs, and of all that it clashed with.
func (t *team) brief(m *member) record.Request {
	req, under := t.taskRequest(m.task), ancestors(m.needs)
	if m.clashed != nil {
		under = append(under, t.touching(m.clashed.ChangedPaths)...)
		req.Context = t.clashContext(m)
	} else if r, ok := t.unfinished(m, req); ok {
		req.Continue, req.Task = r.ID, ""
		return req
	}
	req.On = runs(only(t.accepted, func(a *member) bool { return slices.Contains(under, a) }))
	return req
}

// ancestors returns the members and all that they need, however indirectly.
func ancestors(members []*member) []*member {
	all := slices.Clone(members)
	for i := 0; i < len(all); i++ {
		all = append(all, only(all[i].needs, func(n *member) bool { return !slices.Contains(all, n) })...)
	}
	return all
}

func only(members []*member, keep func(*member) bool) (kept []*member) {
	for _, m := range members {
		if keep(m) {
			kept = append(kept, m)
		}
	}
	return kept
}

func ids(members []*member) (names []string) {
	for _, m := range members {
		names = append(names, m.task.ID)
	}
	return names
}

// runs returns the ids of the members' pending patches.
func runs(members []*member) (names []string) {
	for _, m := range only(members, (*member).pending) {
		names = append(names, m.row.Run.ID)
	}
	return names
}
