package verdict_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gofrs/flock"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

const leaveMark = "touch " + patchMark

// withBaseCheck returns a world whose check runs the line on the base, and passes at once on a patch that leaves the mark.
// The line is in a file, so that no process of locum's own has it among its arguments.
func withBaseCheck(t *testing.T, enforcer string, line func(*rig.World) string) *rig.World {
	t.Helper()
	w := rig.New(t, rig.Options{Files: files{}, Enforcer: enforcer, Env: map[string]string{"LOCUM_CHECK": "sh check.sh"}})
	w.Commit(files{"check.sh": byPass("true", line(w)) + "\n"})
	return w
}

func basePass(t *testing.T, run record.Result) record.Check {
	t.Helper()
	i := slices.IndexFunc(run.Passes, func(c record.Check) bool { return c.Pass == record.BasePass })
	if i < 0 {
		t.Fatalf("the run has no base pass: %s", account(run))
	}
	return run.Passes[i]
}

func awaitProcess(t *testing.T, marker string) {
	t.Helper()
	rig.Eventually(t, "the base pass to start", func() bool { return len(rig.Survivors(t, marker)) > 0 })
}

func TestTheBasePassRunsWhileTheDelegateWorks(t *testing.T) {
	t.Parallel()
	marker := rig.Marker()
	var base pipe
	w := withBaseCheck(t, namespace, func(w *rig.World) string {
		base = newPipe(t, w)
		return "sh -c " + rig.Quote(base.receive()) + " " + marker
	})
	delegate := newPipe(t, w)
	running := w.Start(w.Command("locum", "run", "--json", "--command", delegate.receive()+" && "+leaveMark))
	awaitProcess(t, marker)
	base.send("go")
	delegate.send("go")
	run := compare(t, running.Wait(), want{outcome: verified})
	if len(run.Passes) != 1 || !basePass(t, run).Passed {
		t.Errorf("want one base pass, which passed: %s", account(run))
	}
}

func TestTheBasePassIsRememberedUntilSomethingChanges(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		w := withBaseCheck(t, enforcer, func(*rig.World) string { return "echo on the base" })
		tool := filepath.Join(w.Bin, "tool")
		for _, step := range []struct {
			name   string
			change func()
		}{
			{"the first run", func() {}},
			{"an uncommitted file", func() { w.Write("a.txt", "one\n") }},
			{"an edit of the same size", func() { w.Write("a.txt", "two\n") }},
			{"another check", func() {
				w.Write(tool, "#!/bin/sh\n")
				w.Env["LOCUM_CHECK"] = "tool && sh check.sh"
			}},
			{"another variable", func() { w.Env["LANG"] = "C" }},
			{"another toolchain", func() { w.Write(tool, "#!/bin/sh\ntrue\n") }},
		} {
			step.change()
			for _, remembered := range []bool{false, true} {
				base := basePass(t, expect(t, w, want{outcome: verified}, "run", "--command", leaveMark))
				if base.Remembered != remembered || w.Read(base.Log) != "on the base\n" {
					t.Errorf("after %s: remembered is %t, want %t, with the log %q", step.name, base.Remembered, remembered, w.Read(base.Log))
				}
			}
		}
	})
}

func TestAHangingBaseIsNotAwaited(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		marker := rig.Marker()
		w := withBaseCheck(t, enforcer, func(*rig.World) string { return "sleep " + marker })
		run := expect(t, w, want{outcome: verified}, "run", "--command", leaveMark)
		if !basePass(t, run).TimedOut {
			t.Error("the base pass is not marked as cut short")
		}
		if left := rig.Survivors(t, marker); len(left) > 0 {
			t.Errorf("the base pass still runs, as %v", left)
		}
	})
}

func TestPassesOnTheHostsNetworkTakeTurns(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		w := rig.New(t, rig.Options{Files: files{"a.txt": ""}, Enforcer: enforcer})
		w.Write(w.Home+"/.config/locum/config.yaml", "checks:\n  network: host\n")
		var running []*rig.Process
		for range 2 {
			running = append(running, w.Start(w.Command("locum", "run", "--json", "--check", "sleep 1", "--command", leaveMark+"; sleep 2; date +%s")))
		}
		var passes []record.Check
		for _, p := range running {
			run := compare(t, p.Wait(), want{outcome: verified})
			ended, err := strconv.ParseInt(strings.TrimSpace(run.Answer), 10, 64)
			if base := basePass(t, run); err != nil || base.Remembered || base.Started.Unix() < ended {
				t.Errorf("the delegate ended at %s, and the base pass is %+v", run.Answer, base)
			}
			passes = slices.Concat(passes, run.Checks, run.Passes)
		}
		slices.SortFunc(passes, func(a, b record.Check) int { return a.Started.Compare(b.Started) })
		for i, later := range passes[1:] {
			if later.Started.Before(passes[i].Ended) {
				t.Errorf("%s overlaps %s", later.Log, passes[i].Log)
			}
		}
	})
}

func TestEndingARunDuringTheBasePassLeavesNothing(t *testing.T) {
	t.Parallel()
	endings := map[record.Status]os.Signal{record.Cancelled: syscall.SIGINT, record.Interrupted: syscall.SIGKILL}
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		for status, signal := range endings {
			t.Run(string(status), func(t *testing.T) {
				marker := rig.Marker()
				// The base's check must still be running when the signal comes, so the patched one never ends either.
				w := rig.New(t, rig.Options{Files: files{"check.sh": byPass("sleep 999", "sleep "+marker+" & sleep "+marker)}, Enforcer: enforcer})
				running := w.Start(w.Command("locum", "run", "--check", "sh check.sh", "--command", leaveMark))
				awaitProcess(t, marker)
				if err := running.Process.Signal(signal); err != nil {
					t.Fatal(err)
				}
				running.Wait()

				rig.Eventually(t, "the base pass to end", func() bool { return len(rig.Survivors(t, marker)) == 0 })
				rig.Eventually(t, "every lock to be free", func() bool { return !holdsLock(t, w.Home) })
				if run := w.Result("show", "last"); run.Status != status {
					t.Errorf("the run is %s, want %s", run.Status, status)
				}
				expect(t, w, want{outcome: verified}, "run", "--check", "true", "--command", leaveMark)
			})
		}
	})
}

// holdsLock reports whether any process has locked a file or a folder under dir, as a run does to claim a workspace.
func holdsLock(t *testing.T, dir string) bool {
	t.Helper()
	held := false
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.IsDir() || entry.Type().IsRegular()) {
			lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
			free, lockErr := lock.TryLock()
			held = held || (lockErr == nil && !free)
			lock.Close()
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return held
}
