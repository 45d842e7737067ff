package engines

import (
	"bytes"
	"image"
	"image/png"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

const rule = "Always indent with maple leaves."

var project = map[string]string{"a.txt": "a\n", "AGENTS.md": rule, "CLAUDE.md": rule, "GEMINI.md": rule, ".opencode/agent/x.md": "x"}

func want(t *testing.T, r record.Result, status record.Status, paths ...string) {
	t.Helper()
	if r.Status != status || !slices.Equal(r.ChangedPaths, paths) {
		t.Fatalf("want %s with %q, got %s with %q; error %q; warnings %q", status, paths, r.Status, r.ChangedPaths, reason(r), r.Warnings)
	}
}

func reason(r record.Result) string {
	if r.Error == nil {
		return ""
	}
	return *r.Error
}

// TestEveryEngine chains its scenarios, because some agents take seconds to start.
func TestEveryEngine(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"opencode", "opencode2", "gemini", "custom", "pi", "claude", "codex", "agy"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
				d := newDelegate(t, engine, rig.Options{Enforcer: enforcer, Files: project})
				before := rig.Digest(t, d.Project)
				done := continues(t, d, isCancelled(t, d))
				onlyReads(t, d)
				reportsModelError(t, d)
				rig.Unchanged(t, d.Project, before)
				wantNoLoginInStore(t, d, done)
				d.Locum("apply", done.ID).Want(0)
				if got := d.Read("a.txt") + d.Read("first.txt"); got != "edited\nnew\n" {
					t.Errorf("after apply the files hold %q", got)
				}
			})
		})
	}
}

func wantNoLoginInStore(t *testing.T, d *delegate, r record.Result) {
	t.Helper()
	store := filepath.Dir(filepath.Dir(r.Bundle))
	if copies := d.Run("grep", "-rl", login, store+"/runs", store+"/threads"); copies.Code != 1 {
		t.Errorf("the login lingers in the store: %s", copies)
	}
}

func isCancelled(t *testing.T, d *delegate) record.Result {
	marker := rig.Marker()
	d.will(turn{create: "first.txt", shell: "sleep " + marker, answer: "Too late."})
	id := d.Result("run", "--background", "begin").ID
	rig.Eventually(t, "the delegate's command", func() bool {
		if r := d.Result("show", id); !r.Status.Live() {
			t.Fatalf("it ended as %s: %s", r.Status, reason(r))
		}
		return len(rig.Survivors(t, marker)) > 0
	})
	rig.Eventually(t, "the log to name the command", func() bool { return strings.Contains(d.Locum("logs", id).Stdout, "sleep "+marker) })
	d.Locum("cancel", id).Want(0)
	r := d.Result("wait", id)
	want(t, r, record.Cancelled, "first.txt")
	if left := rig.Survivors(t, marker); len(left) > 0 {
		t.Errorf("processes %d outlived the run", left)
	}
	d.Locum("logs", id).Want(0, "first.txt")
	return r
}

func continues(t *testing.T, d *delegate, earlier record.Result) record.Result {
	// Were the inner run to succeed, a third file would be in this patch.
	d.will(turn{shell: "echo edited > a.txt; locum run --command 'touch x' && touch recursed; " + keySearch, answer: "All done."})
	r := d.Result("continue", earlier.ID, "--check", "grep edited a.txt", "finish")
	want(t, r, record.PatchReady, "a.txt", "first.txt")
	if !r.Verified || r.Answer != "All done." || r.Conversation == "" || r.Conversation != earlier.Conversation {
		t.Errorf("it continued %q as %+v", earlier.Conversation, r)
	}
	if d.server == nil {
		return r
	}
	two := record.Usage{InputTokens: 2 * model.InputTokens, OutputTokens: 2 * model.OutputTokens, CacheReadTokens: 2 * model.CacheReadTokens}
	if r.Usage != two {
		t.Errorf("usage is %+v, want that of this run's two requests", r.Usage)
	}
	request := d.lastRequest()
	for _, known := range []string{"Creating first.txt", rule, habit} {
		if !strings.Contains(request.Body, known) {
			t.Errorf("the model was not told %q", known)
		}
	}
	if request.Key != login {
		t.Errorf("the agent signed in with %q", request.Key)
	}
	// Claude Code has a login here, and a custom engine is given what the user passes.
	if d.engine != "claude" && d.engine != "custom" && !strings.Contains(request.Result(), "found-0") {
		t.Errorf("the search for keys printed %q", request.Result())
	}
	return r
}

func onlyReads(t *testing.T, d *delegate) {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
		t.Fatal(err)
	}
	d.Write(d.home("shot.png"), picture.String())
	d.will(turn{shell: "echo broken > a.txt || echo refused-$(cat a.txt)", answer: "It says a."})
	r := d.Result("run", "--read-only", "--image", d.home("shot.png"), "what does a.txt say?")
	if want(t, r, record.Success); r.Answer != "It says a." {
		t.Errorf("the answer is %q", r.Answer)
	}
	if d.server == nil {
		return
	}
	if request := d.lastRequest(); !strings.Contains(request.Result(), "refused-a") || !slices.Equal(request.Images, []string{"image/png"}) {
		t.Errorf("the model saw the result %q and the images %q", request.Result(), request.Images)
	}
}

func reportsModelError(t *testing.T, d *delegate) {
	d.will(turn{create: "kept.txt"})
	want(t, d.Result("run", "try"), record.AuthRequired, "kept.txt")
}

func TestKilledRunIsContinued(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"pi", "claude", "codex"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			d := newDelegate(t, engine, rig.Options{Files: project})
			marker := rig.Marker()
			d.will(turn{create: "first.txt", shell: "sleep " + marker})
			supervisor := d.Start(d.Command("locum", "run", "begin"))
			rig.Eventually(t, "the delegate's command", func() bool { return len(rig.Survivors(t, marker)) > 0 })
			if err := supervisor.Process.Kill(); err != nil {
				t.Fatal(err)
			}
			supervisor.Wait()
			killed := d.Result("wait", "last")
			want(t, killed, record.Interrupted, "first.txt")
			wantNoLoginInStore(t, d, killed)

			d.will(turn{answer: "Done."})
			r := d.Result("continue", killed.ID)
			if want(t, r, record.PatchReady, "first.txt"); r.Conversation != killed.Conversation || !strings.Contains(d.lastRequest().Body, "Creating first.txt") {
				t.Errorf("conversation %q went on as %q, with %q", killed.Conversation, r.Conversation, d.lastRequest().Answers)
			}
		})
	}
}

// Under Landlock each workspace has a path of its own.
func TestContinueInAnotherWorkspace(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"gemini", "pi", "claude", "codex"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			d := newDelegate(t, engine, rig.Options{Enforcer: "landlock", Files: project})
			d.will(turn{shell: "pwd > first.txt", answer: "Remember this."})
			first := d.Result("run", "begin")
			want(t, first, record.PatchReady, "first.txt")

			marker := rig.Marker()
			d.Locum("run", "--background", "--engine", "command", "--command", "sleep "+marker).Want(0)
			rig.Eventually(t, "a run in the first workspace", func() bool { return len(rig.Survivors(t, marker)) > 0 })
			d.will(turn{shell: `test "$(pwd)" = "$(cat first.txt)" || touch moved.txt`, answer: "Moved."})
			want(t, d.Result("continue", first.ID, "go on"), record.PatchReady, "first.txt", "moved.txt")
			if answers := d.lastRequest().Answers; !slices.Contains(answers, "Remember this.") {
				t.Errorf("the model has only %q", answers)
			}
		})
	}
}

func TestModelAndEffortReachTheModel(t *testing.T) {
	t.Parallel()
	for engine, c := range map[string]struct{ model, effort, sent string }{
		"pi":        {"mock/other", "", `"model":"other"`},
		"opencode2": {"mock/other", "", `"model":"other"`},
		"opencode":  {"mock/other", "", `"model":"other"`},
		"claude":    {"sonnet", "low", `"effort":"low"`},
		"codex":     {"gpt-5.5", "xhigh", `"effort":"xhigh"`},
	} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			d := newDelegate(t, engine, rig.Options{Files: project})
			d.will(turn{answer: "Nothing to do."})
			want(t, d.Result("run", "--model", c.model, "--effort="+c.effort, "look"), record.NoChanges)
			if r := d.lastRequest(); !strings.Contains(r.Body, c.sent) || !strings.Contains(r.Model, strings.TrimPrefix(c.model, "mock/")) {
				t.Errorf("the request for %s lacks %s", r.Model, c.sent)
			}
		})
	}
}

func TestOptionThatAnEngineLacksIsBadUsage(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: project})
	w.Locum("run", "--engine", "claude", "--effort", "huge", "try").Want(2, "choose one of low")
	w.Locum("run", "--engine", "gemini", "--effort", "low", "try").Want(2, "leave out --effort")
	w.Locum("run", "--engine", "codex", "--agent", "poet", "try").Want(2, "leave out --agent")
}

func TestUsersNamedAgentIsUsed(t *testing.T) {
	t.Parallel()
	for engine, file := range map[string]string{"claude": ".claude/agents/poet.md", "opencode": ".config/opencode/agents/poet.md"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			d := newDelegate(t, engine, rig.Options{Files: project})
			d.Write(d.home(file), "---\nname: poet\ndescription: Rhymes\nmode: primary\n---\nAnswer in verse.\n")
			d.will(turn{answer: "Roses are red."})
			want(t, d.Result("run", "--read-only", "--agent", "poet", "look"), record.Success)
			if !strings.Contains(d.lastRequest().System, "Answer in verse.") {
				t.Error("the model was not given the agent's prompt")
			}
		})
	}
}

func TestMissingLoginIsNamed(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"gemini", "pi", "claude"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{Files: project, Tools: []string{engine}, Env: map[string]string{"PI_OFFLINE": "1"}})
			want(t, w.Result("run", "--engine", engine, "try"), record.AuthRequired)
		})
	}
}

func TestModelsAreListed(t *testing.T) {
	t.Parallel()
	for engine, id := range map[string]string{"pi": "mock/other", "opencode": "mock/other", "opencode2": "mock/other", "gemini": "gemini-"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			d := newDelegate(t, engine, rig.Options{Files: project})
			if d.Locum("models").Want(0, id); len(d.server.Requests()) > 0 {
				t.Error("the listing asked the model")
			}
		})
	}
}

func TestPiFixesAFailingGoTest(t *testing.T) {
	t.Parallel()
	d := newDelegate(t, "pi", rig.Options{Tools: []string{"go"}, Files: map[string]string{
		"go.mod": "module calc\n\ngo 1.22\n", "calc.go": "package calc\n",
	}})
	const broken = "package calc\n\nfunc Add(a, b int) int { return a - b }\n"
	d.Write("calc.go", broken)
	d.Write("calc_test.go", "package calc\n\nimport \"testing\"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fatal(\"bad sum\")\n\t}\n}\n")
	before := rig.Digest(t, d.Project)
	d.script.Store(new(model.Steps(
		model.Shell("go test ./..."),
		model.Call("edit", model.Args{"path": "calc.go", "edits": []model.Args{{"oldText": "a - b", "newText": "a + b"}}}),
		model.Say("Add subtracted."),
	)))

	r := d.Result("run", "fix the failing test")
	if want(t, r, record.PatchReady, "calc.go"); !r.Verified || !strings.HasPrefix(r.Checks[0].Command, "go test") {
		t.Errorf("the checks are %+v", r.Checks)
	}
	if saw := d.lastRequest().Results[0]; !strings.Contains(saw, "bad sum") {
		t.Errorf("Pi did not see the uncommitted test fail: %s", saw)
	}
	d.Locum("show", "last").Want(0, "Add subtracted.")
	d.Locum("diff", "last").Want(0, "-func Add(a, b int) int { return a - b }", "+func Add(a, b int) int { return a + b }")
	rig.Unchanged(t, d.Project, before)

	d.Locum("apply", "last").Want(0)
	if changed := before.Changes(rig.Digest(t, d.Project)); !slices.Equal(changed, []string{"calc.go"}) {
		t.Errorf("apply changed %q", changed)
	}
	d.Run("go", "test", "./...").Want(0)
}
