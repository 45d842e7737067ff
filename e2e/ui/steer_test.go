package ui_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// untilTold is a delegate that does some work and then waits, until its prompt has the word "enough".
const untilTold = `cat > prompt.log; echo turn >> turns.txt; grep -q enough prompt.log || sleep 600`

// steerable returns a run whose delegate is untilTold, and has begun to wait.
func steerable(w *rig.World, flags ...string) record.Result {
	w.T.Helper()
	w.Commit(map[string]string{".gitignore": "*.log\n"})
	r := w.Result("run", append([]string{"--background", "--command", untilTold}, flags...)...)
	diffShows(w, r.ID, "+turn")
	return r
}

func TestASteeredCommandRunsAgainOnItsFilesWithEveryDirection(t *testing.T) {
	w := newWorld(t)
	r := steerable(w, "count the turns")
	w.Locum("steer", "count-turns", "$(touch pwned)", "once more").Want(0)
	diffShows(w, r.ID, "+turn\n+turn")
	w.Locum("steer", "last", "enough").Want(0)

	ended := w.Result("wait", r.ID)
	if want := []string{"$(touch pwned) once more", "enough"}; ended.Status != record.PatchReady || !slices.Equal(ended.Steers, want) {
		t.Fatalf("it ended as %s after %q", ended.Status, ended.Steers)
	}
	w.Locum("diff", r.ID).Want(0, "+turn\n+turn\n+turn\n")
	w.Locum("logs", r.ID).Want(0, "steered: enough")
	inOrder(t, w.Read(ended.Bundle+"/"+record.PromptFile), "count the turns", "You were stopped", "once more", "enough")

	// An agent without a memory is told of the directions in a later turn too.
	next := w.Result("continue", r.ID, "go on")
	inOrder(t, w.Read(next.Bundle+"/"+record.PromptFile), "count the turns", "once more", "enough", "go on")
}

func TestACommandWithoutATaskIsToldTheDirection(t *testing.T) {
	w := newWorld(t)
	r := steerable(w)
	w.Locum("steer", r.ID, "enough").Want(0)
	w.Locum("wait", r.ID).Want(0, "steered: enough")
}

func TestAQueuedRunGetsTheDirectionWithItsTask(t *testing.T) {
	w := newWorld(t)
	w.Env["LOCUM_MAX_RUNS"] = "1"
	first := going(w, "first")
	r := w.Result("run", "--background", "--command", untilTold, "second")
	w.Locum("steer", r.ID, "enough").Want(0)
	w.Locum("cancel", first.ID).Want(0)
	ended := w.Result("wait", r.ID)
	if prompt := w.Read(ended.Bundle + "/" + record.PromptFile); strings.Contains(prompt, "You were stopped") {
		t.Errorf("the prompt is:\n%s", prompt)
	}
	w.Locum("diff", r.ID).Want(0, "@@ -0,0 +1,1 @@\n+turn\n")
}

func TestSteeringKeepsAWorktreeInTheTemporaryFolder(t *testing.T) {
	w := newWorld(t)
	line := `grep -q enough && exit; git worktree add -q "$TMPDIR/side" && echo aside > "$TMPDIR/side/s.txt"; echo b > a.txt; sleep 600`
	r := w.Result("run", "--background", "--command", line, "work aside")
	diffShows(w, r.ID, "+b")
	w.Locum("steer", r.ID, "enough").Want(0)
	ended := w.Result("wait", r.ID)
	kept := slices.ContainsFunc(ended.Kept, func(k record.Kept) bool { return strings.Contains(w.Read(k.File), "+aside") })
	if !kept || !slices.Equal(ended.ChangedPaths, []string{"a.txt"}) {
		t.Errorf("it changed %q and kept %+v", ended.ChangedPaths, ended.Kept)
	}
}

func TestWhatCannotBeSteeredSaysWhatToDo(t *testing.T) {
	w := newWorld(t)
	over := finished(w, "over", "echo b > a.txt")
	w.Locum("steer", over.ID, "more").Want(1, "is over", "locum continue "+over.ID)

	checking := w.Result("run", "--background", "--command", "echo b > a.txt", "--check", "grep -q a a.txt || sleep 600")
	rig.Eventually(t, "the check", func() bool { return strings.HasPrefix(w.Result("show", checking.ID).Activity, "checking:") })
	w.Locum("steer", checking.ID, "more").Want(1, "was not told", "locum continue "+checking.ID)
	w.Locum("steer", checking.ID, " ").Want(2, "nothing to tell")
	w.Locum("steer", checking.ID, strings.Repeat("x", 65<<10)).Want(2, "64 KiB")
	w.Locum("steer").Want(2, "name a run")
}
