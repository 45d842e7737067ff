package land_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/land"
	"github.com/locum/locum/internal/run/ledger/ledgertest"
)

func TestWhatMayLandUnseen(t *testing.T) {
	byUser := record.Check{Passed: true, ChosenBy: record.ByUser}
	byModel := record.Check{Passed: true, ChosenBy: record.ByModel}
	verified := record.Result{Verified: true, Checks: []record.Check{byUser}}
	for name, c := range map[string]struct {
		result record.Result
		adds   string
		want   error
	}{
		"verified by the user's check": {verified, "a.txt", nil},
		"not verified":                 {record.Result{}, "a.txt", land.ErrUnverified},
		"one check named by a model":   {record.Result{Verified: true, Checks: []record.Check{byUser, byModel}}, "a.txt", land.ErrCheckedByModel},
		"a git hook":                   {verified, ".husky/pre-commit", land.ErrActsOutside},
	} {
		runs := ledgertest.New(t)
		r := runs.Add(record.Request{}, c.result)
		storeNewFile(t, runs.PatchDir(r.ID), c.adds)
		if got := land.Unseen(runs.Ledger, r); !errors.Is(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// storeNewFile stores in dir a patch that adds one file.
func storeNewFile(t *testing.T, dir, name string) {
	t.Helper()
	builder, err := patch.NewBuilder(dir)
	if err != nil {
		t.Fatal(err)
	}
	image, err := builder.Store(patch.Regular, strings.NewReader("text\n"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := builder.Finish(t.Context(), []patch.Change{{Path: name, New: image}}); err != nil {
		t.Fatal(err)
	}
}

func TestWhatNeedsForce(t *testing.T) {
	runs := ledgertest.New(t)
	on := func(under record.Result) record.Result { return runs.Ready(record.Request{On: []string{under.ID}}) }
	ready := runs.Ready(record.Request{})
	failed := runs.Add(record.Request{}, record.Result{Status: record.ChecksFailed})
	replaced := runs.Ready(record.Request{})
	runs.MarkApplied(runs.Continue(replaced))
	landed := runs.Ready(record.Request{})
	runs.MarkApplied(landed)
	thrownAway := runs.Ready(record.Request{})
	runs.Delete(landed, thrownAway)

	for name, c := range map[string]struct {
		result  record.Result
		with    []string
		refusal string
	}{
		"a ready patch":                      {result: ready},
		"a failed patch":                     {result: failed, refusal: "ended as checks_failed"},
		"a turn before an applied one":       {result: replaced, refusal: "out of date"},
		"on an unapplied run":                {result: on(ready), refusal: "apply both"},
		"on a run that is applied with it":   {result: on(ready), with: []string{ready.ID}},
		"on an applied run that is gone":     {result: on(landed)},
		"on a run that a later turn brought": {result: on(replaced)},
		"on an unapplied run that is gone":   {result: on(thrownAway), refusal: "discarded unapplied"},
	} {
		err := land.Trusted(runs.Ledger, c.result, c.with)
		if (err != nil) != (c.refusal != "") || (err != nil && !strings.Contains(err.Error(), c.refusal)) {
			t.Errorf("%s: got %v, want the refusal %q", name, err, c.refusal)
		}
	}
}
