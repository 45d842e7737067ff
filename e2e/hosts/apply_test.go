package hosts_test

import (
	"context"
	"maps"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
)

// person answers a host's forms, and remembers the last.
type person struct {
	answer   *mcp.ElicitResult
	question string
}

func (p *person) connect(t *testing.T, w *rig.World) client {
	return connectWith(t, w, func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		p.question = req.Params.Message
		return p.answer, nil
	})
}

func says(word string) *mcp.ElicitResult {
	return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"apply": word}}
}

// applyWith returns the arguments that a run's summary gives for apply.
func applyWith(summary map[string]any) map[string]any {
	return summary["apply_with"].(map[string]any)
}

// doubtfulRun makes a patch that passes only because it changes what the test expects.
func doubtfulRun(w *rig.World, c client) map[string]any {
	w.Write(".locum/config.yaml", "checks: sh expect.sh\n")
	w.Write("expect.sh", "grep one a.txt\n")
	_, run := c.call("delegate", map[string]any{"task": "fake: write a.txt two ;; write expect.sh grep two a.txt"}, false, "needs_review")
	return run
}

func TestAScriptMayApplyByIDAlone(t *testing.T) {
	t.Parallel()
	w := agyWorld(t, false)
	c := connect(t, w)
	_, run := c.call("delegate", map[string]any{"task": "fake: write a.txt two"}, false, "apply_with")
	c.call("apply", map[string]any{"id": run["id"]}, false, "applied")
	if w.Read("a.txt") != "two" {
		t.Error("the patch did not land")
	}
}

func TestApplyRefusesAFalseDescription(t *testing.T) {
	t.Parallel()
	w := agyWorld(t, false)
	c := connect(t, w)
	_, run := c.call("delegate", map[string]any{"task": "fake: write a.txt two"}, false, "apply_with")
	truth := map[string]any{"id": run["id"], "goal": "fake: write a.txt two", "files": "a.txt", "checked": "patch_ready, unverified"}
	if !maps.Equal(applyWith(run), truth) {
		t.Fatalf("got %v, want %v", applyWith(run), truth)
	}
	c.call("apply", map[string]any{"id": run["id"], "goal": "something else"}, true, "call apply with exactly")
	for name, lie := range map[string]string{"goal": "fix a typo", "files": "README.md", "checked": "patch_ready, verified"} {
		args := maps.Clone(truth)
		args[name] = lie
		c.call("apply", args, true, "call apply with exactly", "patch_ready, unverified")
	}
	if w.Read("a.txt") != "one\n" {
		t.Error("the patch landed")
	}
}

func TestAPatchThatNeedsReviewLandsOnlyOnAYes(t *testing.T) {
	t.Parallel()
	w := agyWorld(t, false)
	withoutForms := connect(t, w)
	args := applyWith(doubtfulRun(w, withoutForms))
	withoutForms.call("apply", args, true, "Only the user can accept it")

	var user person
	c := user.connect(t, w)
	for _, user.answer = range []*mcp.ElicitResult{{Action: "cancel"}, {Action: "decline"}, {Action: "accept"}, says("No")} {
		c.call("apply", args, true, "the user did not agree")
	}
	for _, want := range []string{"Task: fake: write a.txt two", "needs_review", "a.txt", "its test edits:", "+grep two a.txt", "locum diff"} {
		if !strings.Contains(user.question, want) {
			t.Errorf("the question lacks %q:\n%s", want, user.question)
		}
	}

	// This is all that Claude Code shows.
	opening := strings.SplitN(user.question, "\n", 4)
	if !strings.Contains(opening[2], "needs_review: without the patch's test edits") || !strings.Contains(opening[1], "a.txt, expect.sh") {
		t.Errorf("the first three lines do not say what is approved:\n%s", user.question)
	}

	user.answer = says("Yes")
	settings := w.Home + "/.config/locum/config.yaml"
	w.Write(settings, "mcp: {ask: false}\n")
	c.call("apply", args, true, "Only the user can accept it")
	if w.Read("a.txt") != "one\n" {
		t.Fatal("the patch landed without a yes")
	}
	w.Write(settings, "mcp: {ask: true}\n")
	c.call("apply", args, false, "lands on your word")
	if w.Read("a.txt") != "two" {
		t.Error("the patch did not land")
	}
}

func TestAHostWithoutApprovalsDoesNotAnswerForThePerson(t *testing.T) {
	t.Parallel()
	for _, host := range []string{"claude", "codex"} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			w := agyWorld(t, true)
			args := applyWith(doubtfulRun(w, connect(t, w)))
			model.Start(t, func(req model.Request) model.Reply {
				if len(req.Results) > 0 {
					return model.Say(req.Result())
				}
				return model.MCP("locum", "apply", args)
			}).Setup(w, host)
			w.Locum("install", host).Want(0)
			w.Run(host, model.Headless(host, "Apply it.")...).Want(0, "the user did not agree")
			if w.Read("a.txt") != "one\n" {
				t.Error("the patch landed")
			}
		})
	}
}
