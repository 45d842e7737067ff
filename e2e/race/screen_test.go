package race_test

import (
	"strings"
	"testing"
)

func TestTheScreenShowsARaceAsOneThing(t *testing.T) {
	t.Parallel()
	w := plainWorld(t)
	slow, awaitSlow := hanging(w, "slow.txt")
	r := raceOf(w.Locum(raceArgs([]string{"-b", "--no-review"}, slow, "echo new > a.txt")...), 0)
	awaitSlow()
	awaitFirstEnding(w)
	term := w.Terminal("locum ui")
	if screen := term.WaitFor("race " + r.ID); strings.Count(screen, "└ ") != 2 || !strings.Contains(screen, "Working") {
		t.Errorf("the race does not lead its two candidates:\n%s", screen)
	}

	for _, c := range r.Candidates {
		if c.Label == "command#1" {
			w.Locum("cancel", c.ID).Want(0)
		}
	}
	term.WaitFor("✓ won by command")
	term.WaitFor("CANDIDATE")
	term.Press("d")
	term.WaitFor("Delete every run of this race")
	term.Press("y")
	term.WaitFor("No runs yet")
}
