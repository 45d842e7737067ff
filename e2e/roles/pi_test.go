package roles_test

import (
	"os"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/op/team"
	"github.com/locum/locum/internal/record"
)

func withPi(t *testing.T, files map[string]string, script model.Script) (*rig.World, *model.Server) {
	t.Helper()
	w, server := rig.New(t, rig.Options{Files: files, Env: map[string]string{"LOCUM_ENGINE": "pi"}}), model.Start(t, script)
	server.Setup(w, "pi")
	return w, server
}

func TestPiWorksAndReviewsAndTheBranchMerges(t *testing.T) {
	t.Parallel()
	files := map[string]string{"a.txt": "old\n", ".godotmaker/config.yaml": "agent: pi\nworker_model: sonnet\nreviewer_model: mock/other\n"}
	w, server := withPi(t, files, func(r model.Request) model.Reply {
		if strings.Contains(r.Prompt(), "role is: worker") {
			return model.Steps(model.Shell("echo new > a.txt"), model.Say("Renewed.\n\nVERDICT: DONE"))(r)
		}
		return model.Steps(model.Shell("exec 2>&1; echo spoiled > a.txt; cat a.txt"), model.Say("- [minor] a.txt:1: terse\n\n**Verdict:** PASS"))(r)
	})
	work := w.Locum("run", "--json", "--role", "worker", "--branch", "--check", "grep -q new a.txt", "renew a.txt").Want(0).Result()
	review := w.Locum("run", "--json", "--role", "reviewer", "--on", work.ID).Want(0).Result()
	if want := (record.Finding{Severity: "minor", File: "a.txt", Line: 1, Message: "terse"}); review.Verdict != "PASS" || len(review.Findings) != 1 || review.Findings[0] != want {
		t.Errorf("the review: %+v", review)
	}
	asked := server.Requests()
	first, last := asked[0], asked[len(asked)-1]
	if first.Model != "scripted" || last.Model != "other" {
		t.Errorf("the worker had the model %s, and the reviewer %s", first.Model, last.Model)
	}
	if !strings.Contains(last.Prompt(), "-old\n+new") || !strings.HasSuffix(strings.TrimSpace(last.Result()), "new") {
		t.Errorf("the reviewer was shown %q, and after its write read %q", last.Prompt(), last.Result())
	}
	w.Git("merge", *work.Branch)
	if got := w.Read("a.txt"); got != "new\n" {
		t.Errorf("a.txt after the merge: %q", got)
	}

	w.Locum("run", "--role", "reviewer").Want(1, "no uncommitted changes")
	w.Write(".godotmaker/config.yaml", "asset_image_model: native\r\nvqa_model: native\r\n")
	w.Locum("run", "--role", "worker", "x").Want(2, "setup error", "asset_image_model cannot be native", "vqa_model", "gemini:<model>")
	if n := len(server.Requests()); n != len(asked) {
		t.Errorf("the model was called %d more times", n-len(asked))
	}
}

func TestAnAgentThatSaysNothingPassesOnlyByItsChecks(t *testing.T) {
	t.Parallel()
	w, _ := withPi(t, map[string]string{"a.txt": "old\n"}, model.Steps(model.Shell("echo new > a.txt"), model.Say("I had a go.")))
	if r := w.Result("run", "--role", "worker", "--branch", "renew"); r.Status != record.NoOutput || r.Branch != nil || r.Patch == nil {
		t.Errorf("without a check: %+v", r)
	}
	w.Locum("continue", "last", "--check", "grep -q new a.txt").Want(0, "patch_ready, verified")
}

func TestAStoppedTeamCarriesOnWhereItWas(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		t.Run(signal.String(), func(t *testing.T) { stopAndCarryOn(t, signal) })
	}
}

func stopAndCarryOn(t *testing.T, signal os.Signal) {
	t.Parallel()
	plan := "tasks:\n- {id: quick, command: echo 1 > quick.txt}\n- {id: slow, after: quick, task: write two halves}\n- {id: last, after: slow, command: cat half.txt rest.txt > all.txt}\n"
	w, server := withPi(t, map[string]string{"plan.yaml": plan}, func(r model.Request) model.Reply {
		if strings.Contains(r.Prompt(), "Carry on") {
			return model.Steps(model.Shell("echo 2 > rest.txt"), model.Say("VERDICT: DONE"))(r)
		}
		return model.Steps(model.Shell("cp quick.txt half.txt"), model.Hang())(r)
	})
	args := []string{"team", "--json", "--plan", "plan.yaml", "--no-review", "--no-check", "--apply"}
	first := w.Start(w.Command("locum", args...))
	server.Await(2)
	w.Locum(args...).Want(2, "already working")
	if err := first.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	if out := first.Wait(); signal == os.Interrupt {
		out.Want(1, `"status":"cancelled"`, "its work so far is kept")
	}
	stopped := w.Result("show", "last")
	if stopped.Patch == nil || w.Exists("quick.txt") {
		t.Fatalf("after the signal: %+v", stopped)
	}
	var ended team.Result
	w.Locum(args...).Want(0).JSON(&ended)
	if !ended.Tasks[0].Reused || ended.Tasks[1].Run.Continues != stopped.ID || w.Read("all.txt") != "1\n2\n" {
		t.Errorf("the second try: %+v", ended)
	}
}
