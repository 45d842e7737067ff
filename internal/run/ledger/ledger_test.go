package ledger_test

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/run/ledger/ledgertest"
	"github.com/locum/locum/internal/store"
)

func TestAnAppliedTurnReplacesTheFirstWhateverIsDiscarded(t *testing.T) {
	// The numbers are turns of one conversation, of which 0 is the first and 3 is applied.
	for name, c := range map[string]struct{ before, after []int }{
		"nothing":                         {},
		"the applied turn":                {after: []int{3}},
		"the turns between, oldest first": {before: []int{1, 2}},
		"the turns between, newest first": {before: []int{2, 1}},
		"all the later turns":             {before: []int{2}, after: []int{3, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			runs := ledgertest.New(t)
			turns := []record.Result{runs.Ready(record.Request{})}
			for i := range 3 {
				turns = append(turns, runs.Continue(turns[i]))
			}
			for _, i := range c.before {
				runs.Delete(turns[i])
			}
			runs.MarkApplied(turns[3])
			for _, i := range c.after {
				runs.Delete(turns[i])
			}
			later, when := runs.Successor(turns[0])
			if later != turns[3].ID || when.IsZero() || !runs.Landed(runs.Root, turns[0].ID).Equal(when) {
				t.Errorf("the successor is %q, applied at %v; want %s", later, when, turns[3].ID)
			}
		})
	}
}

func TestAnApplyDoesNotLandLaterTurnsOrSiblings(t *testing.T) {
	runs := ledgertest.New(t)
	first := runs.Ready(record.Request{})
	applied := runs.Continue(first)
	sibling := runs.Continue(first)
	later := runs.Continue(applied)
	runs.MarkApplied(applied)
	got := runs.Unlanded(runs.Root, []string{first.ID, applied.ID, sibling.ID, later.ID})
	if want := []string{sibling.ID, later.ID}; !slices.Equal(got, want) {
		t.Errorf("unlanded: %v, want %v", got, want)
	}
}

func TestACombinedRunLandsItsParts(t *testing.T) {
	runs := ledgertest.New(t)
	first := runs.Ready(record.Request{})
	part := runs.Continue(first)
	above := runs.Ready(record.Request{On: []string{first.ID, part.ID}})
	if got := runs.Beneath(above); len(got) != 2 {
		t.Fatalf("beneath before the apply: %v", got)
	}
	runs.MarkApplied(runs.Ready(record.Request{Combination: record.Combination{Combine: []string{part.ID}}}))
	if got := runs.Beneath(above); len(got) != 0 {
		t.Errorf("beneath after the apply: %v", got)
	}
}

func TestTheFirstApplyKeepsItsTime(t *testing.T) {
	runs := ledgertest.New(t)
	r := runs.Ready(record.Request{})
	runs.MarkApplied(r)
	first := runs.Landed(runs.Root, r.ID)
	runs.MarkApplied(r)
	stored, err := runs.Stored(r.ID)
	if err != nil || first.IsZero() || !stored.Applied.Equal(first) {
		t.Errorf("applied at %v (%v), want %v", stored.Applied, err, first)
	}
}

func TestAnApplyInAResultOfTheFirstReleaseOutlivesThatRun(t *testing.T) {
	runs := ledgertest.New(t)
	first := runs.Ready(record.Request{})
	when := time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
	second := runs.Add(record.Request{}, record.Result{Status: record.PatchReady, Continues: first.ID, Thread: first.Thread, Applied: when})
	runs.Delete(second)
	if later, applied := runs.Successor(first); later != second.ID || !applied.Equal(when) {
		t.Errorf("the successor is %q, applied at %v", later, applied)
	}
}

func TestALineCutShortHidesNoLaterApply(t *testing.T) {
	runs := ledgertest.New(t)
	r := runs.Ready(record.Request{})
	log := filepath.Join(runs.Store.Project(runs.Root), "applies.jsonl")
	if err := os.WriteFile(log, []byte(`{"time":"2020-01-02T03:0`), 0o600); err != nil {
		t.Fatal(err)
	}
	runs.MarkApplied(r)
	if runs.Landed(runs.Root, r.ID).IsZero() {
		t.Error("the apply was lost")
	}
}

func TestALedgerSeesAppliesThatOthersLogAtOnce(t *testing.T) {
	runs := ledgertest.New(t)
	var ids []string
	for range 8 {
		ids = append(ids, runs.Ready(record.Request{}).ID)
	}
	var writers sync.WaitGroup
	for _, id := range ids {
		writers.Go(func() {
			if err := ledger.New(runs.Paths).Store.AppendApplies(runs.Root, store.Entry{Time: time.Now(), Action: store.Applied, Run: id}); err != nil {
				t.Error(err)
			}
			if runs.Landed(runs.Root, id).IsZero() {
				t.Errorf("the apply of %s is not seen", id)
			}
		})
	}
	writers.Wait()
}

func TestLastMeansTheNewestPatchOnlyWhereOneIsWanted(t *testing.T) {
	runs := ledgertest.New(t)
	work := runs.Ready(record.Request{})
	answer := runs.Add(record.Request{}, record.Result{Status: record.Success})
	if r, err := runs.Get(t.Context(), runs.Root, "last"); err != nil || r.ID != answer.ID {
		t.Errorf("Get gives %q (%v), want %s", r.ID, err, answer.ID)
	}
	if r, err := runs.GetPatch(t.Context(), runs.Root, "last"); err != nil || r.ID != work.ID {
		t.Errorf("GetPatch gives %q (%v), want %s", r.ID, err, work.ID)
	}
}
