package confinement_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// endsOverCap requires a run that edits a.txt to end for the named cap, with its patch and without a repair.
func endsOverCap(w *rig.World, setting, line string, flags ...string) {
	w.T.Helper()
	r := delegate(w, record.Error, "echo b > a.txt; "+line, append(flags, "--repair", "2")...)
	if r.Reason().Kind != record.OverCap || !strings.Contains(*r.Error, "raise "+setting) {
		w.T.Errorf("the error is %q", *r.Error)
	}
	if !slices.Contains(r.ChangedPaths, "a.txt") || r.Patch == nil || r.Attempts != 1 {
		w.T.Errorf("changed: %q, attempts: %d", r.ChangedPaths, r.Attempts)
	}
}

func writeSettings(w *rig.World, yaml string) { w.Write(w.Home+"/.config/locum/config.yaml", yaml) }

func TestADelegateOverItsDiskCapKeepsItsPatch(t *testing.T) {
	rig.Everywhere(t, small, func(_ *testing.T, w *rig.World) {
		writeSettings(w, "caps: {disk: 1MB}")
		endsOverCap(w, "caps.disk", "head -c 3000000 /dev/urandom > $TMPDIR/f; sleep 999")
	})
}

func TestADelegateOverItsMemoryCapKeepsItsPatch(t *testing.T) {
	rig.Everywhere(t, small, func(_ *testing.T, w *rig.World) {
		writeSettings(w, "caps: {memory: 40MB}")
		// With no line end in its input, tail has to keep all of it.
		endsOverCap(w, "caps.memory", "(head -c 60000000 /dev/zero; sleep 999) | tail")
	})
}

func TestACheckOverACapIsAnErrorAndNoFailure(t *testing.T) {
	rig.Everywhere(t, small, func(_ *testing.T, w *rig.World) {
		writeSettings(w, "caps: {processes: 8}")
		endsOverCap(w, "caps.processes", "true", "--check", "for i in 1 2 3 4 5 6 7 8 9; do sleep 999 & done; wait")
	})
}

func TestAProjectCannotRaiseACap(t *testing.T) {
	t.Parallel()
	w := rig.New(t, small)
	w.Write(".locum/config.yaml", "caps: {memory: 1TB}")
	w.Locum("run", "--command", "true").Want(2, `cannot set "caps"`)
}

func TestResultsRecordResources(t *testing.T) {
	rig.Everywhere(t, small, func(t *testing.T, w *rig.World) {
		r := passes(w, "echo b > a.txt", "a.txt", "--check", "head -c 40000000 /dev/zero | tail > /dev/null")
		if r.Resources.PeakMemoryBytes < 40e6 || r.Resources.ProcessorSeconds <= 0 {
			t.Errorf("got %+v", r.Resources)
		}
	})
}

func TestStoredRunsCountTowardTheDiskLimit(t *testing.T) {
	t.Parallel()
	w := rig.New(t, small)
	writeSettings(w, "disk_limit: 10MB")
	keepsWorkspace := func() bool { return strings.Contains(w.Locum("gc", "--dry-run", "--json").Stdout, `"workspace"`) }
	smallRun := func() record.Result { return w.Result("run", "--command", "echo b > a.txt") }

	large := w.Result("run", "--command", "head -c 12000000 /dev/urandom > f")
	w.WantWarning(large, "over disk_limit")
	w.WantWarning(smallRun(), "over disk_limit")
	if keepsWorkspace() {
		t.Error("a workspace was kept beside a full store")
	}
	w.Locum("discard", large.ID).Want(0)
	if r := smallRun(); len(r.Warnings) > 0 || !keepsWorkspace() {
		t.Errorf("after the discard, no workspace was kept, or there were warnings: %q", r.Warnings)
	}
}

func TestAHugeEmptyFileCountsAtItsStoredSize(t *testing.T) {
	t.Parallel()
	o := small
	o.Tools = []string{"truncate"}
	w := rig.New(t, o)
	writeSettings(w, "disk_limit: 10MB")
	r := w.Result("run", "--command", "truncate -s 20M f")
	w.WantWarning(r, "over disk_limit")
}
