package godot_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/op/publish"
)

func published(w *rig.World, flags ...string) (r publish.Result) {
	w.T.Helper()
	w.Locum(append([]string{"publish", "--agent", "pi", ".", "--json"}, flags...)...).Want(0).JSON(&r)
	return r
}

// rewriteRecord changes what an earlier locum is on record as having published.
func rewriteRecord(t *testing.T, w *rig.World, change func(*role.Published)) {
	t.Helper()
	record, err := role.ReadPublished(w.Project)
	if err != nil {
		t.Fatal(err)
	}
	change(&record)
	data, _ := json.Marshal(record) // plain data
	w.Write(role.PublishedFile, string(data))
}

func TestPublishLeavesTheUsersFilesAlone(t *testing.T) {
	t.Parallel()
	own := map[string]string{
		"tools/own.py": "own\n", ".pi/agents/reviewer.md": "Be kind.\n", ".pi/skills/own/SKILL.md": "own\n", ".pi/extensions/own.ts": "own\n",
	}
	w := game(t, "", own)
	w.Sh("mkdir .pi/references && ln -s nowhere .pi/references/godot.md")
	first := published(w, "--no-config-review")
	if !slices.Equal(first.Kept, []string{".pi/agents/reviewer.md", ".pi/references/godot.md"}) || !slices.Contains(first.Written, ".pi/extensions/locum/index.ts") {
		t.Errorf("the first time: %+v", first)
	}
	before := rig.Digest(t, w.Project)
	w.Locum("publish", ".").Want(0, "up to date", "/skill:gm-build")
	rig.Unchanged(t, w.Project, before)

	own[".pi/skills/gm-build/SKILL.md"], own[".pi/godotmaker.yaml"] = "edited\n", "godot_path: "+godot3+"\n"
	own[".pi/agents/verifier.md"], own[".pi/skills/retired/SKILL.md"] = "older\n", "older\n"
	w.Commit(own)
	delete(own, ".pi/agents/verifier.md")
	delete(own, ".pi/skills/retired/SKILL.md")
	rewriteRecord(t, w, func(p *role.Published) {
		p.Version = "v0.0.0-0"
		for _, name := range []string{".pi/agents/verifier.md", ".pi/skills/retired/SKILL.md", "tools/own.py", ".pi/../tools/own.py"} {
			p.Files[name] = fmt.Sprintf("%x", sha256.Sum256([]byte(w.Read(name))))
		}
	})
	w.Sh("rm .pi/agents/worker.md")
	upgrade := published(w, "--force")
	if !slices.Equal(upgrade.Written, []string{".pi/agents/verifier.md", ".pi/agents/worker.md"}) || !slices.Equal(upgrade.Removed, []string{".pi/skills/retired/SKILL.md"}) {
		t.Errorf("an upgrade: %+v", upgrade)
	}
	for name, content := range own {
		if got := w.Read(name); got != content {
			t.Errorf("%s became %q", name, got)
		}
	}
}

func TestPublishTellsItsOwnFilesFromOthers(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: map[string]string{
		"main.c": "", ".pi/agents/Reviewer.md": "Be kind.\n", ".pi/templates": "own\n", role.PublishedFile: `{"own": 1}`,
	}})
	for _, obstacle := range []string{role.PublishedFile, ".pi/templates"} {
		before := rig.Digest(t, w.Project)
		w.Locum("publish", ".").Want(1, obstacle, "move")
		rig.Unchanged(t, w.Project, before)
		w.Sh("rm " + obstacle)
	}
	published(w)
	w.Write(".pi/agents/worker.md", strings.ReplaceAll(w.Read(".pi/agents/worker.md"), "\n", "\r\n"))
	if r := published(w); !slices.Equal(r.Kept, []string{".pi/agents/Reviewer.md"}) {
		t.Errorf("kept %q", r.Kept)
	}
	w.Locum("run", "--role", "reviewer", "--command", "grep 'Be kind' && echo VERDICT: PASS", "look").Want(0)
}

func TestPublishRefusesBeforeItWrites(t *testing.T) {
	t.Parallel()
	w := game(t, "", map[string]string{".godotmaker/config.yaml": "vqa_model: native\n"})
	hide(w, godot3)
	before := rig.Digest(t, w.Project)
	w.Locum("publish", ".").Want(1, "no Godot is installed", "--force")
	w.Locum("publish", "--agent", "codex", ".").Want(2, "locum install")
	w.Locum("publish", "~").Want(2, "not a project")
	w.Locum("publish", "main.gd").Want(2, "not a folder")
	w.Sh("mkdir ../linked ../shared && ln -s ../shared ../linked/.pi")
	w.Locum("publish", "../linked").Want(1, "out of the project")
	term := w.Terminal("locum publish --force .")
	term.WaitFor("Godot: none")
	term.WaitFor("[Y/n]")
	term.Type("n\n")
	term.WaitFor("nothing was published")
	rig.Unchanged(t, w.Project, before)

	w.Terminal("locum publish --force --no-config-review .").WaitFor("/skill:gm-build")
	w.Locum("publish", "--force", ".").Want(0, "cannot run yet", "vqa_model cannot be native")
	w.Use(godot3)
	rewriteRecord(t, w, func(p *role.Published) { p.Version = "v999.0.0" })
	w.Locum("publish", ".").Want(1, "v999.0.0", "--force")
	published(w, "--force")
	published(w)
}

func TestOtherProjectsGetNoGodotAndNoMachinePath(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: map[string]string{"main.c": ""}})
	locum := rig.Tool(t, "locum")
	hide(w, "locum")
	w.Run(locum, "publish", ".").Want(0, "/skill:locum-build", "PATH does not lead")
	if w.Exists(".pi/godotmaker.yaml") || w.Exists(".pi/skills/gm-build") || strings.Contains(w.Read(".pi/agents/worker.md"), "Godot") {
		t.Error("Godot files were published")
	}
	w.Git("add", "-A")
	w.Run("git", "grep", "--cached", "-F", "-e", w.Root, "-e", strings.TrimSpace(w.Read(".pi/extensions/locum/locum-path"))).Want(1)

	// The templates are valid as they come.
	w.Sh("cp .pi/templates/role.md .pi/agents/critic.md")
	w.Run(locum, "run", "--role", "critic", "--command", "echo VERDICT: PASS").Want(0)
	w.Run(locum, "team", "--plan", ".pi/templates/plan.yaml", "--plan-only", "--command", "true").Want(0, "second")
}
