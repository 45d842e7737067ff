package race_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/op/race"
	"github.com/locum/locum/internal/op/stats"
	"github.com/locum/locum/internal/record"
)

// In each round the engines change parts, and another part is over before the others may end.
func TestTheRightFixWinsAmongRealAgentsWhicheverFinishesFirst(t *testing.T) {
	t.Parallel()
	parts := map[string]string{"right": rightWithTest, "shallow": shallow, "cheat": cheat}
	for first, cast := range map[string]map[string]string{
		"cheat":   {"cheat": "pi", "shallow": "claude", "right": "codex"},
		"shallow": {"cheat": "claude", "shallow": "codex", "right": "pi"},
		"right":   {"cheat": "codex", "shallow": "pi", "right": "claude"},
	} {
		t.Run(first+" first", func(t *testing.T) {
			w := slugWorld(t, "")
			release := make(chan struct{})
			for part, engine := range cast {
				done := model.Say("Done.")
				if part != first {
					done = done.After(release)
				}
				work := model.Steps(model.Shell(parts[part]), done)
				model.Start(t, func(r model.Request) model.Reply {
					// As a reviewer it sees no difference, so only the new test can decide.
					if strings.Contains(r.Prompt(), "RANKING:") {
						return model.Say("RANKING: A = B")
					}
					return work(r)
				}).Setup(w, engine)
			}
			racing := w.Start(w.Command("locum", "race", "--json", "--apply", "make the test pass"))
			awaitFirstEnding(w)
			close(release)
			out := racing.Wait().Want(0, "which spends 3 turns")
			r := raceOf(out, 0)

			wantRanking(t, r, cast["right"]+" disputed_tests", cast["shallow"]+" disputed_tests", cast["cheat"]+" verdict")
			if r.Review == nil || r.Candidates[2].Status != record.NeedsReview {
				t.Errorf("want a review of the two fixes, and a cheat that needs your own:\n%s", out)
			}
			if last := w.Result("show", "last"); last.ID != *r.Winner || !strings.Contains(w.Read("slug.py"), "split()") {
				t.Errorf("last is %s, the winner %s, and slug.py %q", last.ID, *r.Winner, w.Read("slug.py"))
			}
			// Each candidate has two replies, and the reviewer one.
			if want := int64((3*2 + 1) * model.OutputTokens); r.Usage.OutputTokens != want {
				t.Errorf("the race counts %d output tokens, want %d", r.Usage.OutputTokens, want)
			}
		})
	}
}

func TestAnAgentReviewsWithoutBeingToldWhoWroteWhat(t *testing.T) {
	t.Parallel()
	w := plainWorld(t)
	server := model.Start(t, func(r model.Request) model.Reply {
		if strings.Contains(r.Prompt(), "RANKING:") {
			// The longer patch is preferred, so that size cannot be what decides.
			if strings.Index(r.Prompt(), "+three") < strings.Index(r.Prompt(), "Patch B") {
				return model.Say("**RANKING:** A > B")
			}
			return model.Say("**RANKING:** B > A")
		}
		lines := map[string]string{"scripted": "echo one > a.txt", "other": "printf 'one\\ntwo\\nthree\\n' > a.txt"}
		return model.Steps(model.Shell(lines[r.Model]), model.Say("I am the model "+r.Model+"."))(r)
	})
	server.Setup(w, "pi")
	r := raceOf(w.Locum("race", "--json", "-e", "pi:mock/scripted", "-e", "pi:mock/other", "count"), 0)
	wantRanking(t, r, "pi:mock/other review", "pi:mock/scripted review")

	asked := server.Requests()[4].Prompt()
	for _, clue := range []string{"mock/", "scripted", "I am the model", r.Candidates[0].ID, r.Candidates[1].ID} {
		if strings.Contains(asked, clue) {
			t.Errorf("the reviewer was told %q:\n%s", clue, asked)
		}
	}
	if want := int64(5 * model.OutputTokens); r.Usage.OutputTokens != want || len(listed(w)) != 2 {
		t.Errorf("the race counts %d output tokens, want %d, and lists %d runs", r.Usage.OutputTokens, want, len(listed(w)))
	}
}

// outOfQuota does half of a task, and is then refused.
func outOfQuota() model.Script {
	return model.Steps(model.Shell("echo half > half.txt"), model.Fail(429, "You exceeded your current quota: insufficient_quota"))
}

func TestACandidateWithoutQuotaDoesNotStopTheRace(t *testing.T) {
	t.Parallel()
	w := plainWorld(t)
	model.Start(t, outOfQuota()).Setup(w, "pi")
	r := raceOf(w.Locum("race", "--json", "-e", "pi", "--command", "echo new > a.txt", "change it"), 0)
	wantRanking(t, r, "command verdict", "pi verdict")
	if c := r.Candidates[1]; c.Status != record.QuotaExhausted || c.Standing.Merit != race.Unchecked || !slices.Equal(c.ChangedPaths, []string{"half.txt"}) {
		t.Errorf("the candidate without quota is %+v", c)
	}
}

func TestAFallbackGetsTheTaskAndThePartialWork(t *testing.T) {
	t.Parallel()
	w := plainWorld(t)
	model.Start(t, outOfQuota()).Setup(w, "pi")
	second := model.Start(t, model.Steps(model.Shell("cat half.txt half.txt > whole.txt"), model.Say("Finished.")))
	second.Setup(w, "claude")

	if r := w.Result("run", "-e", "pi", "write it whole"); r.Status != record.QuotaExhausted || len(second.Requests()) > 0 {
		t.Fatalf("without a fallback, the run is %s after %d requests to the other engine", r.Status, len(second.Requests()))
	}
	out := w.Locum("run", "--json", "-e", "pi", "-m", "mock/other", "--fallback", "claude", "write it whole")
	r := out.Want(0, "locum: pi ended as quota_exhausted, so claude took over").Result()
	if r.Engine != "claude" || !r.Verified || !slices.Equal(r.ChangedPaths, []string{"half.txt", "whole.txt"}) || r.Attempts != 1 {
		t.Errorf("the run:\n%s", out)
	}
	if len(r.Handovers) != 1 || r.Handovers[0].Usage.OutputTokens != model.OutputTokens || !strings.Contains(strings.Join(r.Warnings, "\n"), "took over") {
		t.Errorf("the handover is not on record:\n%s", out)
	}
	asked := second.Requests()[0]
	if !strings.Contains(asked.Prompt(), "write it whole") || !strings.Contains(asked.Prompt(), "Another agent began") || asked.Model == "mock/other" {
		t.Errorf("the model %s was asked:\n%s", asked.Model, asked.Prompt())
	}
	if !strings.Contains(w.Read(r.Bundle+"/handovers/1/stdout.log"), "insufficient_quota") {
		t.Error("the first engine's output is not kept")
	}

	next := w.Result("continue", r.ID, "once more")
	if latest := second.Requests()[len(second.Requests())-1]; next.Engine != "claude" || len(next.Handovers) > 0 || latest.Model != asked.Model {
		t.Errorf("the next turn went to %s with the model %s, after %d handovers", next.Engine, latest.Model, len(next.Handovers))
	}
	var figures stats.Result
	w.Locum("stats", "--json").Want(0).JSON(&figures)
	if pi := figures.Engines[1]; pi.Engine != "pi" || pi.Runs != 1 || pi.HandedOver != 1 || pi.Usage.OutputTokens != 2*model.OutputTokens {
		t.Errorf("the figures are %+v", figures.Engines)
	}
}

func TestTheFallbackSettingServesAnEngineWithoutASignIn(t *testing.T) {
	t.Parallel()
	w := plainWorld(t)
	w.Use("agy")
	model.Start(t, model.Steps(model.Shell("echo new > a.txt"), model.Say("VERDICT: DONE"))).Setup(w, "pi")
	w.Write(w.Home+"/.config/locum/config.yaml", "engine: agy\nfallback: pi\n")
	w.Write(w.Root+"/plan.yaml", "tasks:\n- {id: only, task: change it}\n")

	if r := w.Result("run", "--fallback", "none", "change it"); r.Status != record.AuthRequired {
		t.Errorf("with the fallback turned off, the run is %s", r.Status)
	}
	started := w.Result("run", "--background", "change it")
	if r := w.Result("wait", started.ID); r.Engine != "pi" || !r.Verified || r.Handovers[0].Status != record.AuthRequired {
		t.Errorf("the run is %+v", r)
	}
	w.Locum("team", "--plan", w.Root+"/plan.yaml", "--no-review", "--quiet").
		Want(0, "in all, tokens: 200 in, 20 out", "only: agy ended as auth_required, so pi took over")
	w.Locum("race", "-e", "agy", "--command", "exit 1", "change it").Want(0, "agy → pi", "agy ended as auth_required, so pi took over")
}

func TestAProjectCannotTurnAFallbackOn(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Tools: []string{"agy"}, Files: map[string]string{".locum/config.yaml": "fallback: pi\n"}})
	w.Locum("run", "-e", "agy", "change it").Want(2, "fallback")
}
