package team

import (
	"context"
	"slices"

	"github.com/locum/locum/internal/record"
)

// before returns the newest run that was asked what m is asked.
func (t *team) before(m *member) (record.Result, bool) {
	r, ok := t.earlier[t.taskRequest(m.task).Labels[labelWork]]
	return r, ok
}

// resume accepts the earlier runs that passed and still hold, in the order in which they ended.
func (t *team) resume(ctx context.Context) {
	var passed []ending
	for _, m := range t.members {
		if r, ok := t.before(m); ok && (r.Status.Passed() || !r.Applied.IsZero()) {
			passed = append(passed, ending{member: m, result: r})
		}
	}
	slices.SortFunc(passed, func(a, b ending) int { return a.result.Ended.Compare(b.result.Ended) })
	var patches []string
	for _, e := range passed {
		if e.result.Patch != nil && e.result.Applied.IsZero() {
			patches = append(patches, e.result.ID)
		}
	}
	// The user may have edited their files since. Most often one try shows that everything still fits.
	fit := len(patches) == 0
	if !fit {
		fit, _ = t.try(ctx, patches)
	}
	for _, e := range passed {
		m, r := e.member, e.result
		if r.Applied.IsZero() && !t.holds(m, r) {
			continue
		}
		t.change(func() {
			// What the user applied is settled, even if that took --force.
			if m.row.Status, m.row.Run, m.row.Reused = r.Status, &r, true; !r.Status.Passed() {
				m.row.Status = record.PatchReady
			}
		})
		t.admit(ctx, m, !fit)
	}
}

// holds reports whether an earlier run of m built on the work that is accepted now, and on no other.
func (t *team) holds(m *member, r record.Result) bool {
	if first, err := t.core.Ledger.Stored(r.Thread); err == nil {
		r.Started = first.Started
	}
	accepted := runs(t.accepted)
	return len(t.unmet(m)) == 0 &&
		!slices.ContainsFunc(m.needs, func(n *member) bool { return n.row.Run.Ended.After(r.Started) }) &&
		!slices.ContainsFunc(t.core.Ledger.Beneath(r), func(id string) bool { return !slices.Contains(accepted, id) })
}

// unfinished returns an earlier run of m that was cut short with part of the work done.
// A shell line starts over, since it cannot tell what it has done already.
func (t *team) unfinished(m *member, req record.Request) (record.Result, bool) {
	cutShort := []record.Status{
		record.Cancelled, record.Interrupted, record.Timeout, record.NoOutput,
		record.QuotaExhausted, record.AuthRequired, record.Denied, record.Error,
	}
	r, ok := t.before(m)
	return r, ok && slices.Contains(cutShort, r.Status) && r.Patch != nil && r.Engine != record.CommandEngine && req.Command == "" && t.holds(m, r)
}
