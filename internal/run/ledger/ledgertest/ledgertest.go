// Package ledgertest gives unit tests a ledger, and stores finished runs in it without running anything.
package ledgertest

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/store"
	"github.com/locum/locum/internal/util/dirs"
)

// Runs is a ledger with one project, both in temporary folders.
type Runs struct {
	*ledger.Ledger
	Paths config.Paths
	// Root is the project's folder, which is empty.
	Root string
	t    *testing.T
}

// New returns a ledger without runs.
func New(t *testing.T) Runs {
	home := dirs.Real(t.TempDir())
	paths := config.Paths{Config: home, Store: filepath.Join(home, "store"), Cache: filepath.Join(home, "cache")}
	return Runs{Ledger: ledger.New(paths), Paths: paths, Root: dirs.Real(t.TempDir()), t: t}
}

// Ready stores a run that was asked request, and ended with a patch that is ready. The patch itself is not stored.
func (l Runs) Ready(request record.Request) record.Result {
	l.t.Helper()
	return l.Add(request, record.Result{Status: record.PatchReady, Patch: new("changes.diff")})
}

// Continue stores a ready run that carries on an earlier one.
func (l Runs) Continue(earlier record.Result) record.Result {
	l.t.Helper()
	return l.Add(record.Request{}, record.Result{Status: record.PatchReady, Patch: new("changes.diff"), Continues: earlier.ID, Thread: earlier.Thread})
}

// Add stores a finished run of the project, and returns it with its id.
func (l Runs) Add(request record.Request, r record.Result) record.Result {
	l.t.Helper()
	request.Dir = l.Root
	r.Project = l.Root
	r.Dir = l.Root
	r.Engine = record.CommandEngine
	r.Started = time.Now().UTC()
	live, err := l.Store.Create(request, &r, func() {})
	l.must(err)
	l.must(l.Store.Seal(r))
	l.must(live.Close())
	return r
}

// MarkApplied logs a run as applied.
func (l Runs) MarkApplied(r record.Result) {
	l.t.Helper()
	now := time.Now().UTC()
	entries, err := l.Entries(store.Entry{Time: now, Action: store.Applied, Apply: store.NewApplyID(now)}, []string{r.ID})
	l.must(err)
	l.must(l.Store.AppendApplies(l.Root, entries...))
}

// Delete discards the runs, in order.
func (l Runs) Delete(runs ...record.Result) {
	l.t.Helper()
	for _, r := range runs {
		_, err := l.Discard(l.t.Context(), l.Root, r.ID)
		l.must(err)
	}
}

func (l Runs) must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}
