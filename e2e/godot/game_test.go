package godot_test

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/check/godot"
	gameop "github.com/locum/locum/internal/op/game"
)

// ending waits for the game to be over.
func ending(w *rig.World) (r godot.Report) {
	w.T.Helper()
	rig.Eventually(w.T, "the game to end", func() bool {
		w.Locum("godot", "debug-output", "--json").JSON(&r)
		return r.State.Over()
	})
	return r
}

func noneLeft(w *rig.World) {
	w.T.Helper()
	rig.Eventually(w.T, "every process to end", func() bool { return len(rig.Survivors(w.T, w.Root+"/")) == 0 })
}

func TestASecondStartOrphansNothing(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		w := game(t, enforcer, nil)
		before := rig.Digest(t, w.Project)
		w.Locum("godot", "debug-output").Want(1, "no game was started")
		w.Locum("godot", "stop").Want(0)
		first, second := "--first="+rig.Marker(), "--second="+rig.Marker()
		if r := report(w, 0, "start", "--", first); r.State != godot.Running || len(rig.Survivors(t, first)) != 1 {
			t.Fatalf("the first game: %+v", r)
		}
		w.Locum("godot", "start", "typo.tscn").Want(2, "does not exist")
		var rivals []*rig.Process
		for range 3 {
			rivals = append(rivals, w.Start(w.Command("locum", "godot", "start", "--", second)))
		}
		for _, p := range rivals {
			p.Wait().Want(0)
		}
		if old, now := rig.Survivors(t, first), rig.Survivors(t, second); len(old) != 0 || len(now) != 1 {
			t.Fatalf("running: %v of the first game, and %v of the second", old, now)
		}
		rig.Eventually(t, "the game's print", func() bool { return strings.Contains(report(w, 0, "debug-output").Output, second) })
		w.Locum("godot", "stop").Want(0, "stopped")
		if left := rig.Survivors(t, second); len(left) > 0 {
			t.Errorf("after stop: %v", left)
		}
		w.Locum("godot", "debug-output").Want(0, second, "was stopped")
		noneLeft(w)
		rig.Unchanged(t, w.Project, before)
	})
}

func TestEveryEndOfAGameIsReported(t *testing.T) {
	t.Parallel()
	w := game(t, "", nil)
	w.Locum("godot", "start", "--timeout", "500ms").Want(0)
	if r := ending(w); r.State != godot.Expired || !r.OK {
		t.Errorf("a forgotten game: %+v", r)
	}

	marker := "--id=" + rig.Marker()
	kill := func(marker string) {
		w.Locum("godot", "debug-output").Want(0, "is running")
		ours := rig.Survivors(t, w.Root+"/")
		for _, pid := range rig.Survivors(t, marker) {
			if slices.Contains(ours, pid) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
	}
	w.Locum("godot", "start", "--", marker).Want(0)
	if kill(marker); ending(w).State != godot.Crashed {
		t.Errorf("a crash: %+v", ending(w))
	}
	w.Locum("godot", "debug-output").Want(1, "crashed")

	w.Locum("godot", "start").Want(0)
	if kill(gameop.SuperviseCommand); ending(w).State != godot.Failed {
		t.Errorf("without its supervisor: %+v", ending(w))
	}
	noneLeft(w)

	w.Write("main.gd", "extends Node\nfunc _ready():\n\tget_tree().quit()\n\tassert(name == \"\")\n")
	w.Locum("godot", "start")
	if r := ending(w); r.State != godot.Exited || r.OK {
		t.Errorf("a game that quits: %+v", r)
	}
	wantError(t, ending(w), "res://main.gd", 4, "Assertion failed")
}

func TestADelegateHasAGameOfItsOwnWhichEndsWithIt(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		w := game(t, enforcer, nil)
		script := "sed -i s/ready\\ /edited/ main.gd && locum godot start && until locum godot debug-output | grep edited; do sleep 0.1; done"
		w.Locum("run", "--timeout", "2m", "--command", script).Want(0, "patch_ready, verified")
		noneLeft(w)
		w.Locum("godot", "debug-output").Want(1, "no game was started")
	})
}
