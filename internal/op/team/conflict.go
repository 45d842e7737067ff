package team

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/op/crew"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// shownDiff bounds what a redo is shown of its first try.
const shownDiff = 100 << 10

// overlap reports whether two sorted lists share a path, or one has a file where the other has a folder.
func overlap(a, b []string) bool { return anyWithin(a, b) || anyWithin(b, a) }

// anyWithin reports whether one of the paths, or a folder above it, is in the sorted list.
func anyWithin(paths, sorted []string) bool {
	for _, name := range paths {
		for ; name != "."; name = path.Dir(name) {
			if _, found := slices.BinarySearch(sorted, name); found {
				return true
			}
		}
	}
	return false
}

// touching returns the accepted members whose pending patches overlap the paths.
func (t *team) touching(paths []string) []*member {
	return lists.Filter(t.accepted, func(a *member) bool { return a.pending() && overlap(a.row.Run.ChangedPaths, paths) })
}

// rivals are the accepted members that changed the same files as m, unseen by it.
func (t *team) rivals(m *member) []*member {
	seen := t.core.Ledger.Beneath(*m.row.Run)
	return lists.Filter(t.touching(m.row.Run.ChangedPaths), func(a *member) bool { return !slices.Contains(seen, a.row.Run.ID) })
}

// tryPatches lays patches on the user's files, in a run that is then thrown away.
func (t *team) tryPatches(ctx context.Context, patches []string) (fit bool, conflicts []string) {
	request := record.Request{Dir: t.Run.Dir}
	request.Combine = patches
	request.SkipChecks = true
	r, err := t.core.Check(ctx, request, nil)
	if err != nil {
		return false, r.Conflicts
	}
	// If this fails, gc deletes the run later.
	_, _ = t.core.Ledger.Discard(context.WithoutCancel(ctx), t.Run.Dir, r.ID)
	return r.Status.Passed(), r.Conflicts
}

// admit accepts a member's passed work, or sends it back if it conflicts. Only work that may conflict is tried first.
// Any other trouble is for the combined run to report.
func (t *team) admit(ctx context.Context, m *member, mayConflict bool) {
	var conflicts []string
	if mayConflict && m.pending() {
		_, conflicts = t.tryPatches(ctx, append(pendingRuns(t.accepted), m.row.Run.ID))
		slices.Sort(conflicts)
	}
	if overlap(conflicts, m.row.Run.ChangedPaths) {
		t.sendBack(m, conflicts)
	} else {
		t.accepted = append(t.accepted, m)
	}
}

// sendBack has a member whose patch conflicts in some paths wait for a redo.
func (t *team) sendBack(m *member, conflicts []string) {
	with := ids(lists.Filter(t.rivals(m), func(rival *member) bool { return overlap(rival.row.Run.ChangedPaths, conflicts) }))
	if len(with) == 0 {
		with = []string{"your own edits"}
	}
	clash := fmt.Sprintf("a conflict with %s in %s", text.List(with, 5), text.List(conflicts, 5))
	m.clashed = m.row.Run
	m.redos++
	t.crew.Change(func() {
		m.row.Conflicts = conflicts
		m.row.Reused = false
		// Each redo takes in one more task, so only files that keep changing get this far.
		if m.redos > len(t.members) {
			m.row.Status = record.Error
			m.row.Note = "it still has " + clash
			return
		}
		m.row.Status = crew.Waiting
		m.row.Note = "redone after " + clash
	})
}

// clashContext tells a redo what happened, and shows it the first try.
func (t *team) clashContext(m *member) string {
	told := fmt.Sprintf("An earlier try at this task clashed with other work in %s. That work is now in your files, and must stay. "+
		"The earlier try is not. This is its patch, or the start of it:\n\n", text.List(m.row.Conflicts, 50))
	file, err := os.Open(*m.clashed.Patch)
	if err != nil {
		// The task can be done without the first try.
		return ""
	}
	defer file.Close()
	// Whatever could be read is better than nothing.
	diff, _ := io.ReadAll(io.LimitReader(file, shownDiff))
	return told + strings.ToValidUTF8(string(diff), "\uFFFD")
}
