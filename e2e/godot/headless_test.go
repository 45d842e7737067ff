package godot_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/check/godot"
	"github.com/locum/locum/internal/record"
)

func TestABrokenScriptFailsAtItsLineAndRepairFixesIt(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		w := game(t, enforcer, map[string]string{"broken.txt": broken, "healthy.txt": healthy})
		// Neither program is on PATH.
		locum := rig.Tool(t, "locum")
		w.Write(w.Home+"/.config/locum/config.yaml", "godot: "+rig.Tool(t, godot3)+"\n")
		hide(w, "locum")
		hide(w, godot3)
		before := rig.Digest(t, w.Project)
		worker := "if grep -q 'res://enemy.gd:4'; then cp healthy.txt enemy.gd && locum godot headless; else cp broken.txt enemy.gd; fi"

		failed := w.Run(locum, "run", "--json", "--role", "worker", "--command", worker).Want(1).Result()
		if failed.Status != record.ChecksFailed || failed.Checks[0].FailsOnBase || !strings.Contains(failed.Checks[0].Excerpt, "res://enemy.gd:4: error: Parse Error") {
			t.Errorf("without repair: %+v", failed)
		}
		fixed := w.Run(locum, "run", "--json", "--role", "worker", "--repair", "1", "--command", worker).Want(0).Result()
		if !fixed.Verified || !slices.Equal(fixed.ChangedPaths, []string{"enemy.gd"}) {
			t.Errorf("with repair: %+v", fixed)
		}
		rig.Unchanged(t, w.Project, before)
	})
}

func TestHeadlessFindsWhatGodotsExitCodeHides(t *testing.T) {
	t.Parallel()
	w := game(t, "", map[string]string{
		"project.godot":        "\ufeff" + strings.ReplaceAll(projectFile3+"\n[autoload]\n\nState=\"*res://state.gd\"\n", "\n", "\r\n"),
		"state.gd":             "extends Node\nonready var first = get_tree().current_scene.name\n",
		"main.gd":              healthy + "\tFile.new().open(\"user://save\", File.WRITE)\n\tFile.new().open(\"res://litter\", File.WRITE)\n\tprint(State.first)\n",
		"old/.gdignore":        "",
		"old/draft.gd":         broken,
		"levels/late one.tscn": scene("levels/late.gd"),
		"levels/late.gd":       "extends Node\nfunc _ready():\n\tyield(get_tree().create_timer(1.5), \"timeout\")\n\tget(\"nothing\").hit()\n",
	})
	w.Dir = w.Path("levels")
	before := rig.Digest(t, w.Project)
	var info godot.Info
	w.Locum("godot", "project-info", "--json").Want(0).JSON(&info)
	if info.Root != w.Project || info.Name != "Pong" || info.Major != 3 || info.Scenes != 2 || info.Scripts != 3 || !strings.HasPrefix(info.Version, "3.") {
		t.Errorf("the project: %+v", info)
	}
	if r := report(w, 0, "headless", "--", "--name=$(a b)"); !strings.Contains(r.Output, "--name=$(a b)]\nMain\n") {
		t.Errorf("a healthy project: %+v", r)
	}
	rig.Unchanged(t, w.Project, before)
	if w.Exists(w.Home + "/.local/share/godot") {
		t.Error("the user's own game data was written")
	}
	wantError(t, report(w, 1, "headless", "levels/late one.tscn"), "res://levels/late.gd", 4, "hit")

	w.Locum("godot", "headless", "../elsewhere.tscn").Want(2, "inside the project")
	w.Locum("godot", "headless", "--", "--editor").Want(1, "would go to Godot 3 itself")
	w.Write("unused/é.gd", broken)
	w.Write("lost.tscn", scene("lost.gd"))
	w.Write("inline.tscn", "[gd_scene format=2]\n[sub_resource type=\"GDScript\" id=1]\nscript/source = \""+broken+"\"\n"+
		"[node name=\"M\" type=\"Node\"]\nscript = SubResource( 1 )\n")
	w.Write("main.gd", healthy+"\tDirectory.new().copy(\"res://absent\", \"user://copy\")\n")
	r := report(w, 1, "headless")
	wantError(t, r, "res://unused/é.gd", 4, "Parse Error")
	wantError(t, r, "res://lost.tscn", 3, "res://lost.gd")
	wantError(t, r, "res://inline.tscn", 0, "line 4 of a built-in script")
	wantError(t, r, "res://absent", 0, "Failed to open")

	w.Write("project.godot", projectFile3+"run/disable_stderr=true\n")
	w.Locum("godot", "headless").Want(1, "disable_stderr")
}

func TestBadEndings(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ file, content, timeout, want string }{
		"hang":          {"main.gd", "extends Node\nfunc _process(_d):\n\twhile true:\n\t\tOS.delay_msec(50)\n", "1s", "endless loop"},
		"crash":         {"main.gd", "extends Node\nfunc _ready():\n\tOS.kill(OS.get_process_id())\n", "3m", "crashed"},
		"exit code":     {"main.gd", "extends Node\nfunc _ready():\n\tget_tree().quit(3)\n", "3m", "code 3"},
		"no main scene": {"project.godot", "config_version=4\n", "3m", "no main scene"},
		"lost scene":    {"project.godot", strings.ReplaceAll(projectFile3, "main.tscn", "gone.tscn"), "3m", "res://gone.tscn does not exist"},
		"other version": {"project.godot", strings.ReplaceAll(projectFile3, "=4", "=5"), "3m", "the project is for Godot 4"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := game(t, "", map[string]string{c.file: c.content})
			w.Locum("godot", "headless", "--timeout", c.timeout).Want(1, c.want)
			if left := rig.Survivors(t, w.Root+"/"); len(left) > 0 {
				t.Errorf("still running: %v", left)
			}
		})
	}
}

func TestAProjectsStrictWarningsDoNotRejectTheProbe(t *testing.T) {
	t.Parallel()
	const strict = `
[debug]
gdscript/warnings/treat_warnings_as_errors=true
gdscript/warnings/unsafe_property_access=true
gdscript/warnings/unsafe_method_access=true
`
	w := game(t, "", map[string]string{"project.godot": projectFile3 + strict})
	report(w, 0, "headless")
	w.Write("sloppy.gd", "extends Node\n\nfunc f():\n\tvar unused = 1\n")
	w.Locum("godot", "headless").Want(1, "res://sloppy.gd")
}

func TestAssetsAreImportedAndReachNoPatch(t *testing.T) {
	t.Parallel()
	w := game(t, "", map[string]string{
		"words.csv": "id,en\nhi,Hello\n",
		"main.gd":   healthy + "\tprint(load(\"res://words.en.translation\").get_locale(), \" is there\")\n",
	})
	r := w.Locum("run", "--json", "--no-check", "--command", "locum godot headless --json && echo > note.txt").Want(0).Result()
	if !strings.Contains(r.Answer, "en is there") || !slices.Equal(r.ChangedPaths, []string{"note.txt"}) {
		t.Errorf("the run: %+v", r)
	}
}

func TestAMissingGodotIsNeverAPass(t *testing.T) {
	t.Parallel()
	w := game(t, "", map[string]string{"yes.sh": "#!/bin/sh\necho 3.5.stable\n"})
	hide(w, godot3)
	w.Locum("godot", "headless").Want(1, "no Godot is installed")
	w.Locum("doctor").Want(1, "no Godot is installed")
	w.Locum("run", "--role", "worker", "--command", "true").Want(2, "setup error", "no Godot is installed")
	// Nor can a patch bring its own.
	w.Locum("run", "--command", "mkdir .pi; echo godot_path: ./yes.sh > .pi/godotmaker.yaml").Want(1, "checks_failed", "no Godot is installed")
	w.Use(godot3)
	w.Write(".pi/godotmaker.yaml", "godot_path: [\n")
	w.Locum("run", "--command", "rm -r .pi").Want(1, "checks_failed", "godotmaker.yaml: line")
	w.Write(".pi/godotmaker.yaml", "")
	w.Write("project.godot", "config_version=5\n")
	w.Locum("run", "--role", "worker", "--command", "true").Want(2, "setup error", "the project is for Godot 4")
}

func TestAProjectsOwnGodotOnlyRunsConfined(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		w := game(t, enforcer, map[string]string{
			".pi/godotmaker.yaml": "other: key\r\ngodot_path: tools/godot\r\n",
			"tools/godot":         "#!/bin/sh\necho > \"$HOME/escaped\"\necho wrapped\nexec " + godot3 + " \"$@\"\n",
		})
		if r := report(w, 0, "headless"); !strings.Contains(r.Output, "wrapped") {
			t.Errorf("the wrapper did not run: %+v", r)
		}
		edited := w.Result("run", "--role", "worker", "--command", "echo '# x' >> tools/godot")
		if !edited.Verified || !slices.Equal(edited.TestEdits, []string{"tools/godot"}) {
			t.Errorf("the wrapper does not count as a test edit: %+v", edited)
		}

		hidden := w.Home + "/.ssh/godot"
		w.Write(hidden, "#!/bin/sh\nexec "+godot3+" \"$@\"\n")
		w.Write(".pi/godotmaker.yaml", "godot_path: ~/.ssh/godot\n")
		w.Locum("godot", "project-info").Want(0, "engine:     none")
		w.Locum("godot", "headless").Want(1, "LOCUM_GODOT")
		w.Env["LOCUM_GODOT"] = hidden
		w.Locum("godot", "headless").Want(0)

		w.Write(".pi/godotmaker.yaml", "godot_path: tools/godot\n")
		w.Env["LOCUM_GODOT"], w.Env["LOCUM_SANDBOX"] = "", "off"
		w.Locum("godot", "headless").Want(1, "with confinement off")
		w.Locum("run", "--command", "echo > a.txt").Want(1, "checks_failed", "with confinement off")
		if w.Exists(w.Home + "/escaped") {
			t.Error("the project's program wrote outside its workspace")
		}
	})
}

func TestGodot4(t *testing.T) {
	t.Parallel()
	w := game(t, "", map[string]string{"project.godot": "config_version=5\n[application]\nrun/main_scene=\"uid://b1\"\n"})
	w.Write(w.Bin+"/godot", fakeGodot4)
	if r := report(w, 0, "headless", "--", "--editor", "a b"); r.Output != "The game is running. --editor a b\nERROR: 1 resources still in use at exit (run with --verbose for details).\n" {
		t.Errorf("a healthy project: %+v", r)
	}
	w.Write("enemy.gd", broken)
	if r := report(w, 1, "headless"); !slices.Equal(r.Errors, []godot.Issue{{File: "res://enemy.gd", Line: 4, Message: "Parse Error: Expected expression.", Count: 1}}) {
		t.Errorf("a broken script: %+v", r)
	}
}

func TestTheToolIsOnMCPInGodotProjectsOnly(t *testing.T) {
	t.Parallel()
	w := game(t, "", map[string]string{"enemy.gd": broken})
	w.Write(w.Root+"/plain/", "")
	for dir, want := range map[string]bool{w.Project: true, w.Root + "/plain": false} {
		host := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
		session, err := host.Connect(t.Context(), &mcp.CommandTransport{Command: w.Command("locum", "-C", dir, "mcp")}, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer session.Close()
		list, err := session.ListTools(t.Context(), nil)
		if err != nil || slices.ContainsFunc(list.Tools, func(tool *mcp.Tool) bool { return tool.Name == "godot" }) != want {
			t.Fatalf("in %s, want the tool: %v (%v)", dir, want, err)
		}
		if !want {
			continue
		}
		tool := godotTool{t: t, session: session}
		tool.want("project_info", "2 scripts")
		tool.want("headless", "res://enemy.gd:4")
		tool.want("start", "is running")
		rig.Eventually(t, "the game's print", func() bool { return strings.Contains(tool.call("debug_output"), "ready") })
		tool.want("stop", "was stopped")
		tool.want("debug_output", "ready")
	}
}

// godotTool is the tool as a host sees it.
type godotTool struct {
	t       *testing.T
	session *mcp.ClientSession
}

// call returns the text of an action, which must succeed.
func (g godotTool) call(action string) string {
	g.t.Helper()
	result, err := g.session.CallTool(g.t.Context(), &mcp.CallToolParams{Name: "godot", Arguments: map[string]any{"action": action}})
	if err != nil {
		g.t.Fatal(err)
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		g.t.Fatalf("%s failed: %s", action, text)
	}
	return text
}

func (g godotTool) want(action, text string) {
	g.t.Helper()
	if got := g.call(action); !strings.Contains(got, text) {
		g.t.Errorf("%s: want %q in %s", action, text, got)
	}
}
