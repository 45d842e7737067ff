package team

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// shownDiff bounds what a redo is shown of its first try.
const shownDiff = 100 << 10

// overlap reports whether two sorted lists share a path, or one has a file where the other has a folder.
func overlap(a, b []string) bool {
	within := func(paths, others []string) bool {
		return slices.ContainsFunc(paths, func(name string) bool {
			for ; name != "."; name = path.Dir(name) {
				if _, found := slices.BinarySearch(others, name); found {
					return true
				}
			}
			return false
		})
	}
	return within(a, b) || within(b, a)
}

// touching returns the accepted members whose pending patches overlap the paths.
func (t *team) touching(paths []string) []*member {
	return only(t.accepted, func(a *member) bool { return a.pending() && overlap(a.row.Run.ChangedPaths, paths) })
}

// rivals are the accepted members that changed the same files as m, unseen by it.
func (t *team) rivals(m *member) []*member {
	seen := t.core.Ledger.Beneath(*m.row.Run)
	return only(t.touching(m.row.Run.ChangedPaths), func(a *member) bool { return !slices.Contains(seen, a.row.Run.ID) })
}

// try lays patches on the user's files, in a run that is then thrown away.
func (t *team) try(ctx context.Context, patches []string) (fit bool, conflicts []string) {
	request := record.Request{Dir: t.Run.Dir}
	request.Combine = patches
	request.SkipChecks = true
	r, err := t.core.Check(ctx, request, nil)
	if err == nil {
		_, _ = t.core.Ledger.Discard(context.WithoutCancel(ctx), t.Run.Dir, r.ID) // else gc takes it
	}
	return err == nil && r.Status.Passed(), r.Conflicts
}

// admit accepts a member's passed work, or sends it back if it conflicts. Any other trouble is for the combined run to report.
func (t *team) admit(ctx context.Context, m *member, doubtful bool) {
	var conflicts []string
	if doubtful && m.pending() {
		_, conflicts = t.try(ctx, append(runs(t.accepted), m.row.Run.ID))
		slices.Sort(conflicts)
	}
	if !overlap(conflicts, m.row.Run.ChangedPaths) {
		t.accepted = append(t.accepted, m)
		return
	}
	with := ids(only(t.rivals(m), func(r *member) bool { return overlap(r.row.Run.ChangedPaths, conflicts) }))
	if len(with) == 0 {
		with = []string{"your own edits"}
	}
	clash := fmt.Sprintf("a conflict with %s in %s", text.List(with, 5), text.List(conflicts, 5))
	m.clashed, m.redos = m.row.Run, m.redos+1
	t.change(func() {
		m.row.Status, m.row.Note, m.row.Conflicts, m.row.Reused = Waiting, "redone after "+clash, conflicts, false
		// Each redo takes in one more task, so only files that keep changing get this far.
		if m.redos > len(t.members) {
			m.row.Status, m.row.Note = record.Error, "it still has "+clash
		}
	})
}

// clashContext tells a redo what happened, and shows it the first try.
func (t *team) clashContext(m *member) string {
	told := fmt.Sprintf("An earlier try at this task clashed with other work in %s. That work is now in your files, and must stay. "+
		"The earlier try is not. This is its patch, or the start of it:\n\n", text.List(m.row.Conflicts, 50))
	file, err := os.Open(*m.clashed.Patch)
	if err != nil {
		return "" // the task can be done without
	}
	defer file.Close()
	diff, _ := io.ReadAll(io.LimitReader(file, shownDiff))
	return told + strings.ToValidUTF8(string(diff), "\uFFFD")
}
