package stored_test

import (
	"slices"
	"testing"
)

func TestAContinuedRunHoldsTheWorkThatIsNotApplied(t *testing.T) {
	cases := []struct {
		name, id string
		carried  []string
	}{
		{"verified", verified, []string{"verified.txt"}},
		{"repaired", repaired, []string{"repaired.txt"}},
		{"earlier", earlier, nil},
		{"later", later, nil},
		{"selfApplied", selfApplied, nil},
		{"unchecked", unchecked, []string{"unchecked.txt"}},
		{"stacked", stacked, []string{"stacked.txt"}},
		{"combined", combined, []string{"left.txt", "right.txt"}},
		{"exported", exported, []string{"exported.txt"}},
		{"suspected", suspected, []string{"suspected.txt"}},
		{"skipped", skipped, []string{"skipped.txt"}},
		{"recovered", recovered, []string{"recovered.txt"}},
		{"unrecovered", unrecovered, []string{"unrecovered.txt"}},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			got := ask(restore(t), 0, "continue", c.id, "--command", "echo two >a.txt")
			want := append([]string{"a.txt"}, c.carried...)
			if got.Continues != c.id || !slices.Equal(got.ChangedPaths, want) {
				t.Errorf("got %+v, want the paths %q", got, want)
			}
		})
	}
}

func TestAFailedRunCanBeMended(t *testing.T) {
	w := restore(t)
	w.Locum("continue", failed, "--apply", "--command", "grep broken failed.txt && echo mended >failed.txt").Want(0)
	wantFile(w, "failed.txt", "mended")
}

func TestAContinuedRunKeepsItsLimits(t *testing.T) {
	for name, id := range map[string]string{"a role's scope": scribe, "a task's scope": right} {
		t.Run(name, func(t *testing.T) {
			got := ask(restore(t), 1, "continue", id, "--command", "echo two >a.txt")
			if got.Status != "out_of_scope_mutation" {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAnAgentResumesItsConversation(t *testing.T) {
	w := restore(t)
	before := ask(w, 0, "show", repaired)
	got := ask(w, 0, "continue", repaired, "fake: turn 3 ;; write third.txt third")
	if got.Conversation != before.Conversation || !slices.Equal(got.ChangedPaths, []string{"repaired.txt", "third.txt"}) {
		t.Errorf("got %+v after %+v", got, before)
	}
}

func TestTheUsersNoCheckStillLetsAContinuedRunLand(t *testing.T) {
	w := restore(t)
	w.Locum("continue", unchecked, "--apply", "--command", "echo broken >a.txt").Want(0)
	wantFile(w, "unchecked.txt", "unchecked")
	wantFile(w, "a.txt", "broken")
}

func TestATeamRunAgainReusesItsRuns(t *testing.T) {
	var team struct {
		Tasks []struct {
			Reused bool
			Run    state
		}
		Combined struct {
			Run struct {
				Verified bool
				Review   string
			}
		}
	}
	restore(t).Locum("team", "--json", "--command", "sh team.sh", "write both halves").Want(0).JSON(&team)
	var reused []string
	for _, task := range team.Tasks {
		if task.Reused {
			reused = append(reused, task.Run.ID)
		}
	}
	if !slices.Equal(reused, []string{left, right}) {
		t.Errorf("the tasks are %+v", team.Tasks)
	}
	if whole := team.Combined.Run; !whole.Verified || whole.Review != review {
		t.Errorf("the whole patch is %+v, want it verified and reviewed by %s", whole, review)
	}
}

func TestChecksThatTheUserDidNotWaiveRunOnAContinuedRun(t *testing.T) {
	for name, id := range map[string]string{"a team's task": left, "an export": skipped} {
		t.Run(name, func(t *testing.T) {
			w := restore(t)
			got := ask(w, 1, "continue", id, "--apply", "--scope", "*.txt", "--command", "echo broken >a.txt")
			if got.Status != "checks_failed" || got.AppliedAt != "" {
				t.Errorf("got %+v", got)
			}
			wantFile(w, "a.txt", "one")
		})
	}
}
