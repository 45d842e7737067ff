package stored_test

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryRunIsListedAsItWas(t *testing.T) {
	var got []state
	restore(t).Locum("list", "--json").Want(0).JSON(&got)
	if !slices.Equal(got, listed) {
		t.Errorf("got  %+v\nwant %+v", got, listed)
	}
}

func TestEveryRunShowsAsItWas(t *testing.T) {
	w := restore(t)
	for _, want := range append(listed, state{ID: review, Status: "success"}) {
		var got state
		w.Locum("show", "--json", want.ID).JSON(&got)
		if got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestEveryRunPrintsItsLog(t *testing.T) {
	w := restore(t)
	for _, stored := range listed {
		w.Locum("logs", stored.ID).Want(0, "copying the project")
	}
}

func TestALogHasTheOutputOfAFailedCheck(t *testing.T) {
	restore(t).Locum("logs", failed).Want(0, "sh check.sh (exit code 1)", "failed.txt")
}

func TestEveryBundleAudits(t *testing.T) {
	w := restore(t)
	for _, stored := range listed {
		w.Locum("audit", stored.ID).Want(0)
	}
	w.Locum("audit", review).Want(0)
}

func TestEveryExportedBundleAudits(t *testing.T) {
	w := restore(t)
	for _, name := range []string{"exported", "suspected", "skipped"} {
		w.Locum("audit", w.Path(".claude/agy/runs/"+name)).Want(0)
	}
}

func TestAnEditedResultFailsItsAudit(t *testing.T) {
	w := restore(t)
	// The time of the apply was added to this result after it was sealed, which excuses no other edit.
	result := w.Home + "/.local/state/locum/runs/" + later + "/result.json"
	w.Write(result, strings.Replace(w.Read(result), `"attempts": 1`, `"attempts": 2`, 1))
	w.Locum("audit", later).Want(1, "result.json")
}

func TestACrashedRunsWorkIsRecovered(t *testing.T) {
	restore(t).Locum("diff", unrecovered).Want(0, "+unrecovered")
}

func TestTheUsersRoleStillLimitsItsRuns(t *testing.T) {
	got := ask(restore(t), 1, "run", "--role", "scribe", "--command", "echo two >a.txt")
	if got.Status != "out_of_scope_mutation" {
		t.Errorf("got %+v", got)
	}
}
