package ahead

import (
	"os"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func newWorld(t *testing.T, enforcer string, tools ...string) *rig.World {
	t.Helper()
	return rig.New(t, rig.Options{Files: map[string]string{"a.txt": "one\n"}, Enforcer: enforcer, Tools: tools})
}

func TestAPatchThatStaysIsCheckedAheadAtLowPriority(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		w := newWorld(t, enforcer, "nice")
		// The file is not emptied first, so the only early pass is that of the final patch.
		d := delegate(w, []string{"echo two 1<>a.txt"}, "--check", "sleep 0.6; echo $(cat a.txt) at $(nice)")
		d.awaitLog(patchedIsOver, 1)
		// Only the workspace that the base pass has left can serve from here on.
		w.Write("a.txt", "the user's\n")
		r := d.finish()
		if !r.Verified || !r.Checks[0].Early {
			t.Fatalf("the run is %s, with the checks %+v", r.Status, r.Checks)
		}
		log := w.Read(r.Checks[0].Log)
		if !strings.HasPrefix(r.Checks[0].Log, r.Bundle) || !strings.HasPrefix(log, "two at 1") {
			t.Errorf("%s says %q", r.Checks[0].Log, log)
		}
		w.Locum("audit", r.ID).Want(0)
	})
}

func TestALaterEditVoidsWhatWasCheckedAhead(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	d := delegate(w, []string{"echo two >a.txt", "echo bad >a.txt; exit"}, "--check", slowCheck)
	d.awaitLog(patchedIsOver, 1)
	if r := d.finish(); r.Status != record.ChecksFailed {
		t.Errorf("the run is %s", r.Status)
	}
}

func TestAnEditEndsThePassThatIsRunning(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	marker := rig.Marker()
	w.Commit(map[string]string{"hang": "sleep " + marker})
	d := delegate(w, []string{"echo hang >a.txt", "echo two >a.txt"}, "--check", "sleep 0.6; if grep -q hang a.txt; then sh hang; fi")
	rig.Eventually(t, "the pass that hangs", func() bool { return len(rig.Survivors(t, marker)) > 0 })
	d.proceed()
	rig.Eventually(t, "its end", func() bool { return len(rig.Survivors(t, marker)) == 0 })
	if r := d.finish(); !r.Verified || strings.Contains(d.SoFar().Stderr, overrun) {
		t.Errorf("the run is %s, after:\n%s", r.Status, d.SoFar().Stderr)
	}
}

func TestAtMostThreeRunsOfTheTestsAreThrownAway(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	// Each step is one write. A file that is first emptied would be a patch of its own for a moment.
	d := delegate(w, []string{"echo 1 >>a.txt", "echo 2 >>a.txt", "echo 3 >>a.txt", "echo 4 >>a.txt"}, "--check", slowCheck)
	for step := range 3 {
		d.awaitLog(patchedIsOver, step+1)
		d.proceed()
	}
	d.awaitLog("checking ahead has spent its budget", 1)
	r := d.finish()
	if passes := strings.Count(d.SoFar().Stderr, patchedIsOver); passes != 3 || !r.Verified || r.Checks[0].Early {
		t.Errorf("after %d early passes the run is %s, with the checks %+v", passes, r.Status, r.Checks)
	}
}

func TestAFailureThatOnlyLowPriorityCausesIsNotHeldAgainstThePatch(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "", "nice")
	usual := w.Sh("nice")
	d := delegate(w, []string{"echo two >a.txt"}, "--check", "sleep 0.6; test $(nice) = "+usual+" || { sleep 4; false; }")
	d.awaitLog(patchedIsOver, 1)
	if r := d.finish(); !r.Verified {
		t.Errorf("the run is %s, because %+v", r.Status, r.Reasons)
	}
}

func TestAFixedPortOfTheHostIsNotTakenWhileTheDelegateWorks(t *testing.T) {
	t.Parallel()
	rig.NeedEnforcer(t, "landlock")
	w := newWorld(t, "landlock", "python3")
	check := `sleep 0.6; python3 -c 'import socket; socket.socket().bind(("127.0.0.1", ` + rig.FreePort(t) + `))'`
	d := delegate(w, []string{"echo two >a.txt"}, "--check", check)
	d.awaitLog("it listens at a fixed port", 1)
	r := d.finish()
	if !r.Verified || r.Checks[0].Early || !r.Passes[0].Passed {
		t.Errorf("the run is %s, with the passes %+v and %+v", r.Status, r.Checks, r.Passes)
	}
}

func TestNothingRunsEarlyWhereChecksShareSomething(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{
		"the network": {"--network", "host"},
		"a service":   {"--allow-host", "localhost:5432"},
		"a folder":    {"--allow-write", "../shared"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "")
			w.Write("../shared/", "")
			w.Commit(map[string]string{"tests/check.sh": slowCheck})
			run := append([]string{"--check", "sh tests/check.sh", "--command", "echo two >a.txt; echo >>tests/check.sh; sleep 1.5"}, flags...)
			r := w.Result("run", run...)
			if !r.Verified || len(r.Passes) < 2 {
				t.Fatalf("the run is %s, with the passes %+v", r.Status, r.Passes)
			}
			for _, c := range append(r.Passes, r.Checks...) {
				if c.Early {
					t.Errorf("the %s pass ran early", c.Pass)
				}
			}
		})
	}
}

func TestARepairDoesNotCheckTheFailedPatchAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	step := "if grep -q bad a.txt; then sleep 1; exit; fi; echo bad >>a.txt"
	d := delegate(w, []string{step}, "--check", slowCheck, "--repair", "1")
	d.awaitLog(patchedIsOver, 1)
	d.finish()
	log := d.SoFar().Stderr
	if !strings.Contains(log, "stage=repair") || strings.Count(log, patchedIsOver) != 1 {
		t.Errorf("want a repair and one early pass in:\n%s", log)
	}
}

func TestAnEarlyPassEndsWithItsRun(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "")
			marker := rig.Marker()
			w.Commit(map[string]string{"hang": "sleep " + marker})
			d := delegate(w, []string{"echo hang >a.txt"}, "--check", "sleep 0.6; if grep -q hang a.txt; then sh hang; fi")
			rig.Eventually(t, "the pass that hangs", func() bool { return len(rig.Survivors(t, marker)) > 0 })
			if err := d.Process.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			d.Wait()
			rig.Eventually(t, "its end", func() bool { return len(rig.Survivors(t, marker)) == 0 })
			w.Locum("diff", "last").Want(0, "+hang")
		})
	}
}
