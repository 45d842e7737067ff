package stored_test

import "testing"

func TestAReadyPatchApplies(t *testing.T) {
	ready := map[string]string{
		"verified": verified, "repaired": repaired, "unchecked": unchecked, "left": left, "exported": exported, "skipped": skipped,
	}
	for name, id := range ready {
		t.Run(name, func(t *testing.T) {
			w := restore(t)
			w.Locum("apply", id).Want(0)
			wantFile(w, name+".txt", name)
			if ask(w, 0, "show", id).AppliedAt == "" {
				t.Error("the run is not recorded as applied")
			}
			w.Locum("audit", id).Want(0)
		})
	}
}

func TestAPatchAppliesOnWorkThatWasAppliedAndDiscarded(t *testing.T) {
	w := restore(t)
	w.Locum("apply", stacked).Want(0)
	wantFile(w, "stacked.txt", "under")
}

func TestATeamsPatchAppliesWithItsTasks(t *testing.T) {
	w := restore(t)
	w.Locum("apply", combined).Want(0)
	wantFile(w, "left.txt", "left")
	wantFile(w, "right.txt", "right")
	for _, task := range []string{left, right} {
		if ask(w, 0, "show", task).AppliedAt == "" {
			t.Errorf("task %s is not recorded as applied", task)
		}
	}
}

func TestAnUntrustedPatchNeedsForce(t *testing.T) {
	cases := []struct{ name, id, status, line string }{
		{"failed", failed, "checks_failed", "broken"},
		{"recovered", recovered, "interrupted", "recovered"},
		{"unrecovered", unrecovered, "interrupted", "unrecovered"},
		{"suspected", suspected, "fallback_suspected", "suspected"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			w := restore(t)
			wantRefused(w, c.id, c.status)
			w.Locum("apply", "--force", c.id).Want(0)
			wantFile(w, c.name+".txt", c.line)
		})
	}
}

func TestAnEarlierTurnIsOutOfDate(t *testing.T) {
	wantRefused(restore(t), earlier, "out of date")
}

func TestAnEarlierTurnStaysOutOfDateOnceTheLaterIsDiscarded(t *testing.T) {
	w := restore(t)
	w.Locum("discard", later).Want(0)
	wantRefused(w, earlier, "out of date")
}

func TestAnEarlierTurnStaysOutOfDateOnceTheLaterIsCollected(t *testing.T) {
	w := restore(t)
	w.Locum("gc", "--runs", "1ns").Want(0, later)
	wantRefused(w, earlier, "out of date")
}
