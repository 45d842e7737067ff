package race_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/op/race"
	"github.com/locum/locum/internal/op/team"
	"github.com/locum/locum/internal/record"
)

func wantPartial(t *testing.T, c race.Candidate, status record.Status, path string) {
	t.Helper()
	if c.Status != status || !slices.Equal(c.ChangedPaths, []string{path}) {
		t.Errorf("%s is %s with %q, want %s with %s", c.Label, c.Status, c.ChangedPaths, status, path)
	}
}

// preferredIn returns the id of the candidate that a race's lead has put first. "show" knows of an ending before the lead does.
func preferredIn(w *rig.World, r race.Result) string {
	w.T.Helper()
	runs := filepath.Dir(r.Candidates[0].Bundle)
	var lead record.Result
	if err := json.Unmarshal([]byte(w.Read(filepath.Join(runs, r.ID, record.ResultFile))), &lead); err != nil {
		w.T.Fatal(err)
	}
	return lead.Lead.Members[0]
}

func TestStoppingARaceLosesNoWork(t *testing.T) {
	t.Parallel()
	signal := func(s os.Signal) func(*rig.World, *rig.Process) {
		return func(w *rig.World, p *rig.Process) {
			if err := p.Process.Signal(s); err != nil {
				w.T.Fatal(err)
			}
		}
	}
	for name, c := range map[string]struct {
		stop   func(*rig.World, *rig.Process)
		status record.Status
	}{
		"Ctrl-C": {signal(syscall.SIGINT), record.Cancelled},
		"a kill": {signal(syscall.SIGKILL), record.Interrupted},
		"cancel": {func(w *rig.World, _ *rig.Process) { w.Locum("cancel", "last").Want(0, "CANDIDATE") }, record.Cancelled},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := plainWorld(t)
			before := rig.Digest(t, w.Project)
			first, awaitFirst := hanging(w, "first.txt")
			second, awaitSecond := hanging(w, "second.txt")
			racing := w.Start(w.Command("locum", raceArgs([]string{"--apply", "--name", "mine"}, first, second, "echo new > a.txt")...))
			awaitFirst()
			awaitSecond()
			rig.Eventually(t, "the race to rank the candidate that is over", func() bool {
				r := raceOf(w.Locum("show", "--json", "mine"), 0)
				return r.Candidates[0].Verified && preferredIn(w, r) == r.Candidates[0].ID
			})
			c.stop(w, racing)
			racing.Wait()

			r := raceOf(w.Locum("wait", "--json", "mine"), 1)
			if r.Status != c.status || r.Winner != nil || w.Result("show", "last").ID != r.Candidates[0].ID {
				t.Errorf("the race is %s with the winner %v, and last is %s", r.Status, r.Winner, w.Result("show", "last").ID)
			}
			wantPartial(t, r.Candidates[0], record.PatchReady, "a.txt")
			wantPartial(t, r.Candidates[1], c.status, "first.txt")
			wantPartial(t, r.Candidates[2], c.status, "second.txt")
			rig.Unchanged(t, w.Project, before)
		})
	}
}

func TestFirstCancelsTheOthersOnceOneIsVerified(t *testing.T) {
	t.Parallel()
	w := slugWorld(t, "")
	gate := w.Root + "/gate"
	w.Write(gate+"/", "")
	slow, awaitSlow := hanging(w, "slow.txt")
	held := right + "; until [ -e " + gate + "/open ]; do sleep 0.05; done"
	racing := w.Start(w.Command("locum", raceArgs([]string{"--first", "--allow-read", gate}, slow, cheat, held)...))
	// The cheat ends first, and is not verified.
	awaitSlow()
	awaitFirstEnding(w)
	w.Write(gate+"/open", "")
	r := raceOf(racing.Wait(), 0)
	wantRanking(t, r, "command#3 verdict", "command#2 verdict", "command#1 verdict")
	wantPartial(t, r.Candidates[2], record.Cancelled, "slow.txt")
}

func TestAHangingCandidateCanBeCancelledAlone(t *testing.T) {
	t.Parallel()
	w := plainWorld(t)
	slow, awaitSlow := hanging(w, "slow.txt")
	started := raceOf(w.Locum(raceArgs([]string{"-b"}, slow, "echo new > a.txt")...), 0)
	awaitSlow()
	awaitFirstEnding(w)
	i := slices.IndexFunc(started.Candidates, func(c race.Candidate) bool { return c.Label == "command#1" })
	w.Locum("discard", started.Candidates[1-i].ID).Want(1, "in a race that is still going")
	w.Locum("apply", "last").Want(1, "is not over yet")
	w.Locum("steer", "last", "hurry").Want(2, "is a race")
	w.Locum("cancel", started.Candidates[i].ID).Want(0)
	wantRanking(t, raceOf(w.Locum("wait", "--json", "last"), 0), "command#2 verdict", "command#1 verdict")
}

func TestACandidateThatRunsOutOfTimeDoesNotStopTheRace(t *testing.T) {
	t.Parallel()
	w := plainWorld(t)
	const slow = "echo partial > slow.txt; echo edited; sleep 999"
	// Only silence is limited, so that a slow machine cannot stop the other candidate's check.
	var r race.Result
	rig.WithTimeLimit(t, func(limit string) bool {
		w.Locum(raceArgs([]string{"--silence", limit}, slow, "echo new > a.txt")...).JSON(&r)
		return r.Candidates[0].Status != record.NoOutput && strings.Contains(w.Printed(r.Candidates[1].Result), "edited")
	})
	if r.Winner == nil || r.Error != nil {
		t.Errorf("the race is %s", r.Status)
	}
	wantPartial(t, r.Candidates[1], record.NoOutput, "slow.txt")
}

func TestATeamInTheBackgroundIsOneThing(t *testing.T) {
	t.Parallel()
	w := plainWorld(t)
	slow, awaitSlow := hanging(w, "slow.txt")
	plan := w.Root + "/plan.yaml"
	w.Write(plan, "tasks:\n- id: slow\n  command: "+slow+"\n- {id: later, after: slow, command: echo new > a.txt}\n")
	args := []string{"team", "--json", "-b", "--name", "mine", "--no-review", "--plan", plan}
	var r team.Result
	w.Locum(args...).Want(0).JSON(&r)
	if r.Schema != team.Schema || r.Status != record.Running || r.Tasks[0].RunID == "" {
		t.Fatalf("the started team is %+v", r)
	}
	awaitSlow()
	w.Locum(args...).Want(2, "already working on this goal")
	w.Locum("cancel", "--all", "--json").Want(0).JSON(&r)
	if r.Status != record.Cancelled || r.Tasks[0].Run.Patch == nil || r.Tasks[1].Status != record.Cancelled {
		t.Fatalf("the cancelled team is %+v", r)
	}

	w.Write(plan, "tasks:\n- {id: slow, command: touch slow.txt}\n- {id: later, after: slow, command: echo new > a.txt}\n")
	w.Locum(args...).Want(0)
	w.Locum("wait", "--json", "last").Want(0).JSON(&r)
	if r.Name != "mine" || !r.Combined.Run.Verified {
		t.Fatalf("the second try is %+v", r)
	}
	w.Locum("apply", "mine").Want(0)
	if !w.Exists("slow.txt") || w.Read("a.txt") != "new\n" {
		t.Error("the team's name did not land its work")
	}
}
