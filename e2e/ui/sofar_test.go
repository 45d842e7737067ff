package ui_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// diffShows waits until the diff of a run has that text.
func diffShows(w *rig.World, id, text string) {
	w.T.Helper()
	rig.Eventually(w.T, "the diff to show "+text, func() bool {
		return strings.Contains(w.Locum("diff", id).Want(0).Stdout, text)
	})
}

func TestTheDiffOfALiveRunIsItsWorkSoFar(t *testing.T) {
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		w := rig.New(t, rig.Options{Enforcer: enforcer, Files: map[string]string{"a.txt": "a\n", "gone.txt": "x\n", ".gitignore": "*.log\n"}})
		r := w.Result("run", "--background", "--command", "rm gone.txt; echo x > build.log; mkdir -p d/e; echo new > d/e/f; echo b > a.txt; sleep 600")
		// The look that first finds the last edit may have passed the other files before they changed.
		diffShows(w, r.ID, "+b")
		live := w.Locum("diff", r.ID).Want(0, "is still going")
		w.Locum("diff", "last", "--stat").Want(0, "3 files changed")
		w.Locum("apply", r.ID).Want(1, "not over yet")

		ended := w.Result("cancel", r.ID)
		if final := w.Read(*ended.Patch); final != live.Stdout || !slices.Equal(ended.ChangedPaths, []string{"a.txt", "d/e/f", "gone.txt"}) {
			t.Errorf("the live diff was:\n%s\nand the patch is:\n%s", live.Stdout, final)
		}
	})
}

func TestTheDiffOfARunThatHasDoneNothingSaysSo(t *testing.T) {
	w := newWorld(t)
	if diff := w.Locum("diff", going(w, "idle").ID).Want(0, "has changed nothing yet"); diff.Stdout != "" {
		t.Errorf("the diff is %q", diff.Stdout)
	}
}

func TestDuringTheChecksTheDiffIsThePatch(t *testing.T) {
	w := newWorld(t)
	r := w.Result("run", "--background", "--command", "echo b > a.txt", "--check", "grep -q a a.txt || { echo litter > a.txt; sleep 600; }")
	rig.Eventually(t, "the check", func() bool { return strings.HasPrefix(w.Result("show", r.ID).Activity, "checking:") })
	w.Locum("diff", r.ID).Want(0, "+b")
	if ended := w.Result("cancel", r.ID); ended.Status != record.Cancelled {
		t.Errorf("the run ended as %s", ended.Status)
	}
}
