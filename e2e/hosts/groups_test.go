package hosts_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/model"
)

func TestAModelRacesAndAppliesTheWinner(t *testing.T) {
	t.Parallel()
	w := agyWorld(t, false)
	w.Env["LOCUM_CHECK"] = "true"
	c := connect(t, w)
	type args = map[string]any
	task := `fake: write a.txt "two\n"`
	c.call("delegate", args{"task": task, "race": []string{"agy", "command"}}, true, "only for the command line")
	c.call("delegate", args{"task": task, "race": []string{"agy", "agy"}, "allow_test_changes": true}, true, "unknown field")
	c.call("delegate", args{"task": task, "race": []string{"agy", "agy"}, "team": true}, true, "choose one")
	c.call("runs", nil, false, "runs")

	_, race := c.call("delegate", args{"task": task, "race": []string{"agy", "agy"}}, false, "agy#2", "the same patch as agy#1", "has the race's patch")
	c.call("diff", args{"id": race["id"]}, false, "+two")
	c.call("apply", applyWith(race["outcome"].(args)), false, "a.txt")
	if w.Read("a.txt") != "two\n" {
		t.Error("the winner did not land")
	}
}

func TestAModelsTeamTotalsItsTokensAndRunsNoShellLine(t *testing.T) {
	t.Parallel()
	w := agyWorld(t, false)
	w.Env["LOCUM_CHECK"] = "true"
	model.Start(t, func(r model.Request) model.Reply {
		switch {
		case hasRole(r, "decomposer"):
			return model.Say("```yaml\ntasks:\n- {id: only, task: write b.txt, scope: [b.txt]}\n```")
		case hasRole(r, "worker"):
			return model.Steps(model.Shell("echo b > b.txt"), model.Say("VERDICT: DONE"))(r)
		}
		return model.Say("VERDICT: PASS")
	}).Setup(w, "pi")
	c := connect(t, w)
	call := map[string]any{"task": "add b", "team": true, "engine": "pi"}
	_, team := c.call("delegate", call, false, "only", "b.txt", "has the team's patch")
	// The planner and the reviewer each have one reply, and the worker has two.
	if got := team["usage"].(map[string]any)["output_tokens"]; fmt.Sprint(got) != fmt.Sprint(4*model.OutputTokens) {
		t.Errorf("the team counts %v output tokens", got)
	}

	var shown struct{ Plan string }
	w.Locum("show", "--json", team["id"].(string)).Want(0).JSON(&shown)
	w.Write(shown.Plan, "tasks:\n- {id: only, command: touch c.txt}\n")
	c.call("delegate", call, true, "only for the command line")
}

func hasRole(r model.Request, role string) bool {
	return strings.Contains(r.Prompt(), "Your role is: "+role)
}
