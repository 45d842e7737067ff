package race_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

// countingWorld returns a world whose check adds a line to a file each time that it starts on the base, and then runs ending.
func countingWorld(t *testing.T, enforcer, ending string) (w *rig.World, basePasses func() int) {
	t.Helper()
	w = rig.New(t, rig.Options{Files: map[string]string{}, Enforcer: enforcer, Env: map[string]string{"LOCUM_CHECK": "sh check.sh"}})
	shared := w.Root + "/shared"
	w.Write(shared+"/passes", "")
	w.Write(w.Home+"/.config/locum/config.yaml", "allow_write: "+shared+"\n")
	w.Commit(map[string]string{"check.sh": "ls patched* || echo base >> " + shared + "/passes\n" + ending + "\n"})
	return w, func() int { return strings.Count(w.Read(shared+"/passes"), "base") }
}

func TestRunsStartedTogetherShareTheBasePass(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		for name, c := range map[string]struct {
			ending string
			code   int
			// most allows for the one repeat that a failure on the base gets.
			most int
		}{
			"a base that passes": {ending: "true", code: 0, most: 1},
			"a base that fails":  {ending: "false", code: 1, most: 2},
		} {
			w, basePasses := countingWorld(t, enforcer, c.ending)
			var running []*rig.Process
			for range 3 {
				running = append(running, w.Start(w.Command("locum", "run", "--command", "touch patched")))
			}
			for _, p := range running {
				p.Wait().Want(c.code)
			}
			if n := basePasses(); n == 0 || n > c.most {
				t.Errorf("%s ran %d times, want at most %d", name, n, c.most)
			}
		}
	})
}

func TestATeamsTasksShareTheBasePass(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		w, basePasses := countingWorld(t, enforcer, "true")
		w.Write(w.Root+"/plan.yaml", "tasks:\n"+
			"- {id: a, command: touch patched-a, checks: sh check.sh}\n"+
			"- {id: b, command: touch patched-b, checks: sh check.sh}\n"+
			"- {id: c, command: touch patched-c, checks: sh check.sh}\n")
		w.Locum("team", "--plan", w.Root+"/plan.yaml", "--no-review").Want(0)
		if n := basePasses(); n != 1 {
			t.Errorf("the base pass ran %d times, want once", n)
		}
	})
}
