package godot_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/record"
)

var (
	codeBlock = regexp.MustCompile("(?s)```(sh|json)\n(.*?)```")
	branch    = regexp.MustCompile(`locum/([a-z0-9]{8})\b`)
)

// follow is a model that does just what a skill's code blocks say, and stops at the first that fails.
// As a worker it adds a test scene, and as a reviewer it passes that.
func follow(r model.Request) model.Reply {
	switch prompt := r.Prompt(); {
	case strings.Contains(prompt, "role is: worker"):
		return model.Steps(
			model.Write("tests/score.gd", "extends Node\nfunc _ready():\n\tassert(1 + 1 == 2)\n"), model.Write("tests/score.tscn", scene("tests/score.gd")),
			model.Shell("locum godot headless tests/score.tscn"), model.Say(r.Result()+"\nVERDICT: DONE"))(r)
	case strings.Contains(prompt, "role is: reviewer") && strings.Contains(prompt, "+\tassert(1 + 1 == 2)"):
		return model.Say("VERDICT: PASS")
	case strings.HasPrefix(prompt, "call "):
		name, arguments, _ := strings.Cut(strings.TrimPrefix(prompt, "call "), " ")
		return model.Steps(call(name, arguments), model.Say(r.Result()))(r)
	}
	blocks, soFar := codeBlock.FindAllStringSubmatch(r.Prompt(), -1), strings.Join(r.Results, "\n")
	switch {
	case len(blocks) == 0 || strings.Contains(soFar, "exited with code") || strings.Contains(soFar, "setup error"):
		return model.Say("Stopped.\n" + soFar)
	case len(r.Results) == len(blocks):
		return model.Say("Followed.\n" + soFar)
	}
	kind, code := blocks[len(r.Results)][1], strings.ReplaceAll(blocks[len(r.Results)][2], "TASK", "Test the score.")
	if m := branch.FindStringSubmatch(soFar); m != nil {
		code = strings.NewReplacer("BRANCH", m[0], "RUN_ID", m[1]).Replace(code)
	}
	if kind == "sh" {
		return model.Shell(code)
	}
	return call("locum_delegate", code)
}

func call(name, arguments string) model.Reply {
	var args model.Args
	if err := json.Unmarshal([]byte(arguments), &args); err != nil {
		return model.Say(err.Error())
	}
	return model.Call(name, args)
}

func TestPiFollowsTheSkillsFromAnEmptyFolderToARunningGame(t *testing.T) {
	t.Parallel()
	w, server := rig.New(t, rig.Options{Tools: []string{godot3}}), model.Start(t, follow)
	server.Setup(w, "pi")
	w.Locum("publish", "--agent", "pi", "new game", "--no-config-review").Want(0, "/skill:gm-scaffold")
	w.Dir = w.Path("new game")
	pi := func(prompt string, want ...string) { w.Run("pi", "--approve", "-p", prompt).Want(0, want...) }

	pi("/skill:gm-scaffold", "Followed.", "ok: Godot 3")
	for _, skill := range []string{"gm-scaffold", "gm-build", "gm-verify", "locum-build"} {
		if !strings.Contains(server.Requests()[0].System, "<name>"+skill+"</name>") {
			t.Errorf("Pi did not find the skill %s", skill)
		}
	}
	pi("/skill:gm-build a score", "Followed.", "ran res://tests/score.tscn", "loaded 2 scripts")
	var runs []record.Result
	for _, id := range strings.Fields(w.Sh(`ls "$HOME/.local/state/locum/runs"`)) {
		runs = append(runs, w.Result("show", id))
	}
	for name, status := range map[string]record.Status{role.Worker: record.PatchReady, role.Reviewer: record.Success} {
		if !slices.ContainsFunc(runs, func(r record.Result) bool { return r.Role == name && r.Engine == "pi" && r.Status == status }) {
			t.Errorf("no %s ran as Pi and ended as %s: %+v", name, status, runs)
		}
	}
	if dirty, files := w.Git("status", "--short"), w.Git("ls-files", "tests"); dirty != "" || files != "tests/score.gd\ntests/score.tscn" {
		t.Errorf("after the merge, git has %q, and %q is uncommitted", files, dirty)
	}
	pi("/skill:gm-verify", "Followed.", "ran res://tests/score.tscn", "The game is running.", "the game was stopped")
	w.Write(w.Dir+"/enemy.gd", broken)
	pi(`call locum_godot {"action": "headless"}`, "res://enemy.gd:4: error")
	noneLeft(w)
}

func TestAnUntrustedOrIncompleteProjectStopsARole(t *testing.T) {
	t.Parallel()
	w, server := game(t, "", nil), model.Start(t, follow)
	server.Setup(w, "pi")
	published(w)
	const work = `call locum_delegate {"role": "worker", "task": "Test the score."}`
	w.Run("pi", "-p", work).Want(0, "not found")
	// With the user's own copy of the extension, the tool is there without trust.
	w.Locum("install", "pi").Want(0)
	w.Run("pi", "-p", work).Want(0, "setup error", "--approve")
	w.Sh("rm .pi/references/godot.md")
	w.Run("pi", "--approve", "-p", work).Want(0, "setup error", ".pi/references/godot.md", "locum publish")
	if slices.ContainsFunc(server.Requests(), func(r model.Request) bool { return r.Prompt() != work }) {
		t.Error("a worker's model was called")
	}
}

func TestTheSkillsCommandsWithGodot4(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Write(w.Bin+"/godot4", fakeGodot4)
	w.Write(".gitignore", "own")
	published(w)
	var output string
	for _, skill := range []string{"gm-scaffold", "gm-verify"} {
		for _, block := range codeBlock.FindAllStringSubmatch(w.Read(".pi/skills/"+skill+"/SKILL.md"), -1) {
			output += w.Run("sh", "-c", block[2]).Want(0).Stdout
		}
	}
	if !strings.Contains(output, "The game is running.") || !strings.Contains(w.Git("show", "HEAD:project.godot"), "config_version=5") || !strings.HasPrefix(w.Read(".gitignore"), "own\n") {
		t.Errorf("the commands printed:\n%s", output)
	}
	w.Write("main.gd", "# crash\n")
	w.Locum("godot", "headless").Want(1, "crashed (segmentation fault)")
}
