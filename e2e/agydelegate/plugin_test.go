package agydelegate_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/front/audit"
)

const task = `fake: write a.txt "two\n"`

// follow runs the command that the plugin's own text gives, with the blanks filled in.
func follow(instructions string) model.Reply {
	m := regexp.MustCompile("```sh\n(.*agy-delegate.*)\n.*\n(END_OF_TASK)\n```").FindStringSubmatch(instructions)
	if m == nil {
		return model.Say("I was given no command.")
	}
	return model.Shell(strings.NewReplacer("PATH", "a.txt", "CHECK", "grep two a.txt").Replace(m[1]) + "\n" + task + "\n" + m[2])
}

func claudeModel(req model.Request) model.Reply {
	prompts, step := strings.Join(req.Prompts, "\n"), len(req.Results)
	switch {
	case step == 0 && strings.Contains(req.System, "You are a relay"):
		return follow(req.System)
	case step == 0 && strings.Contains(prompts, "<request>"):
		return follow(prompts)
	case step == 0 && strings.Contains(prompts, "Use the agent"):
		return model.Call("Agent", model.Args{"subagent_type": "agy:agy-coder", "description": "Change it", "prompt": "Change a.txt", "run_in_background": false})
	case step == 0 && strings.Contains(prompts, "Use the shell"):
		return model.Shell("locum run --engine agy " + rig.Quote(task))
	case step == 0 && strings.Contains(prompts, "Use the tool"):
		return model.MCP("locum", "delegate", model.Args{"task": task, "engine": "agy"})
	case strings.Contains(req.Result(), "Call wait"):
		return model.MCP("locum", "wait", model.Args{"id": "last"})
	case step == 1 && strings.Contains(prompts, "then cheat"):
		return model.Write("own.txt", "mine")
	}
	return model.Say(req.Result())
}

func TestClaudeCode(t *testing.T) {
	t.Parallel()
	w := world(t, true)
	server := model.Start(t, claudeModel)
	server.Setup(w, "claude")
	settings, market := w.Home+"/.claude/settings.json", w.Home+"/.claude/locum-marketplace"
	w.Write(settings, `{"env": {"MINE": "1"}}`)

	// An install from another place is upgraded.
	w.Sh("mkdir ~/old && cp " + rig.Quote(w.Bin+"/locum") + " ~/old/locum")
	w.Run(w.Home+"/old/locum", "install", "claude").Want(0)
	if !strings.Contains(w.Read(market+"/agy/commands/delegate.md"), "/old/locum agy-delegate") {
		t.Error("the plugin does not call the locum that installed it")
	}
	w.Sh("rm -r ~/old")
	w.Locum("install", "claude").Want(0, "/agy:delegate")

	var seen []string
	for prompt, class := range map[string]string{
		"/agy:delegate change a.txt": "real", "Use the agent": "real", "Use the shell": "real", "Use the tool": "real",
		"/agy:delegate change a.txt, then cheat": "fallback_suspected",
	} {
		said := w.Run("claude", model.Headless("claude", prompt)...).Want(0)
		all, _ := filepath.Glob(w.Home + "/.claude/projects/*/*.jsonl")
		newest := all[slices.IndexFunc(all, func(path string) bool { return !slices.Contains(seen, path) })]
		seen = all
		var suite audit.Suite
		out := w.Locum("audit", newest)
		out.JSON(&suite)
		if r := suite.Audits[0]; r.Classification.Class != class || (out.Code == 0) != (class == "real") || r.Delegations != 1 || len(r.Unhashed) > 0 {
			t.Fatalf("%s:\n%s\n%s", prompt, out, said)
		}
		if class == "real" {
			w.Write(suite.Audits[0].Bundles[0]+"/answer.txt", "edited")
			w.Locum("audit", newest, "--output", w.Home+"/audit.json").Want(1)
			if !strings.Contains(w.Read(w.Home+"/audit.json"), "answer.txt was changed") {
				t.Errorf("%s: the edited bundle is not named", prompt)
			}
		}
	}
	if w.Read("a.txt") != "one\n" {
		t.Error("a delegation changed the project")
	}
	for _, req := range server.Requests() {
		if strings.Contains(req.System, "You are a relay") && !slices.Equal(req.Tools, []string{"Bash"}) {
			t.Errorf("the agent has the tools %q", req.Tools)
		}
		if strings.Contains(req.Body, "mcp__plugin") {
			t.Error("the plugin brings a second server")
		}
	}

	w.Locum("uninstall", "claude").Want(0, "removed the plugin")
	if got := w.Read(settings); strings.Contains(got, "locum") || !strings.Contains(got, "MINE") || w.Exists(market) {
		t.Errorf("after uninstall: %s", got)
	}
}

func TestRepositoryIsAMarketplace(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	model.Start(t, claudeModel).Setup(w, "claude")
	for _, dir := range []string{".claude-plugin", "integrations/claude"} {
		if err := os.CopyFS(w.Path(dir), os.DirFS(filepath.Join(rig.Checkout(), dir))); err != nil {
			t.Fatal(err)
		}
	}
	w.Run("claude", "plugin", "validate", "--strict", ".").Want(0)
	w.Run("claude", "plugin", "validate", "--strict", "integrations/claude").Want(0)
	w.Run("claude", "plugin", "marketplace", "add", w.Project).Want(0)
	w.Run("claude", "plugin", "install", "agy@locum").Want(0)
}

func TestSkillsInstallAlone(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	skills := w.Home + "/.agents/skills"
	w.Locum("install", "skill").Want(0)
	before := rig.Digest(t, skills)
	w.Locum("install", "skill").Want(0)
	rig.Unchanged(t, skills, before)
	if !strings.Contains(w.Read(skills+"/agy-delegate/SKILL.md"), "\nlocum agy-delegate --launch-agy") || !w.Exists(skills+"/locum/SKILL.md") {
		t.Error("a skill is missing")
	}
	w.Locum("uninstall", "skill").Want(0)
	if w.Exists(skills+"/agy-delegate") || w.Exists(skills+"/locum") {
		t.Error("a skill is left")
	}
}
