package durable_test

import (
	"os"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/store"
)

func TestABackgroundRunHoldsNoneOfItsCallersFiles(t *testing.T) {
	t.Parallel()
	w, _, _ := world(t, rig.Options{})
	w.Sh("locum run --background --command 'sleep 999' 7>&1 | cat")
	w.Locum("cancel", "last").Want(0, "cancelled")
}

func TestInterruptEndsTheWaitForATask(t *testing.T) {
	t.Parallel()
	w, signals, _ := world(t, rig.Options{})
	w.Sh("mkfifo " + signals + "/task")
	p := w.Start(w.Command("locum", "run", "--command", "touch b", "--task-file", signals+"/task"))
	// This returns once locum has the other end open.
	task, err := os.OpenFile(signals+"/task", os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer task.Close()
	if err := p.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	p.Wait().Want(1, "nothing was started")
}

func TestCancellingSeveralStartsNone(t *testing.T) {
	t.Parallel()
	w, _, _ := world(t, rig.Options{})
	first := w.Result("run", "--background", "--command", "sleep 999")
	second := w.Result("continue", first.ID, "--background")
	w.Locum("cancel", first.ID, second.ID).Want(0)
	if r := w.Result("show", second.ID); r.Status != record.Cancelled || r.Attempts != 0 {
		t.Errorf("the waiting turn is %s after %d attempts", r.Status, r.Attempts)
	}
}

func TestStateThatAKilledQuestionLeftIsRemoved(t *testing.T) {
	t.Parallel()
	w, signals, _ := world(t, rig.Options{Env: map[string]string{"LOCUM_AGY_AUTH": "sign-in"}})
	w.Write(signals+"/agy", "#!/bin/sh\ntouch "+signals+"/asked\nexec sleep 999\n")
	w.Sh("chmod +x " + signals + "/agy")
	w.Write(w.Env["LOCUM_HOME"]+"/config.yaml", "engines: {agy: {program: "+signals+"/agy, allow_write: "+signals+"}}")
	p := w.Start(w.Command("locum", "models", "--engine", "agy"))
	rig.Eventually(t, "the question", func() bool { return w.Exists(signals + "/asked") })
	left := func() int { return len(strings.Fields(w.Sh("locum gc >/dev/null; ls $LOCUM_HOME/cache/scratch"))) }
	if left() != 1 {
		t.Error("gc removed the state of a live agent")
	}
	if err := p.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	p.Wait()
	if left() != 0 {
		t.Error("gc left the state of a dead agent")
	}
}

func TestAConversationThatIsBoundToItsFolderWaitsForIt(t *testing.T) {
	t.Parallel()
	w, signals, _ := world(t, rig.Options{Enforcer: "landlock"})
	w.Write(signals+"/opencode", "#!/bin/sh\nexec sleep 999\n")
	w.Sh("chmod +x " + signals + "/opencode")
	w.Write(w.Env["LOCUM_HOME"]+"/config.yaml", "engines: {opencode: {program: "+signals+"/opencode, allow_read: "+signals+"}}")
	first := w.Result("run", "--background", "--engine", "opencode", "work")
	second := w.Result("continue", first.ID, "--background", "more")
	first = w.Result("cancel", first.ID)
	rig.Eventually(t, "the second turn", func() bool { return w.Result("show", second.ID).Activity == "opencode is working" })
	if second = w.Result("cancel", second.ID); second.Workspace != first.Workspace {
		t.Errorf("the turns had the workspaces %q and %q", first.Workspace, second.Workspace)
	}
}

func TestASnapshotNeverHoldsHalfAnApply(t *testing.T) {
	t.Parallel()
	w, _, _ := world(t, rig.Options{})
	applying, _, err := store.Store{Dir: w.Env["LOCUM_HOME"] + "/store"}.LockApply(t.Context(), w.Dir)
	if err != nil {
		t.Fatal(err)
	}
	w.Write("first", "half\n")
	p := w.Start(w.Command("locum", "run", "--read-only", "--command", "cat first second"))
	rig.Eventually(t, "the run", func() bool { return strings.Contains(w.Locum("list").Stdout, "copying") })
	w.Locum("wait", "--timeout", "200ms").Want(3)
	w.Write("second", "whole\n")
	if err := applying.Close(); err != nil {
		t.Fatal(err)
	}
	p.Wait().Want(0, "whole")
}
