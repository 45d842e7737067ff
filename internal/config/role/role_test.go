package role

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// library has its project in "p" and the user's settings in "u".
func library(t *testing.T, files map[string]string) Library {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o700)
		}
		if target, ok := strings.CutPrefix(content, "-> "); ok && err == nil {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o600)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return Library{Config: filepath.Join(dir, "u"), Root: filepath.Join(dir, "p"), Sub: "game"}
}

func load(t *testing.T, l Library, name string) Role {
	t.Helper()
	r, err := l.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := "---\nmodel: m\naccess: read\n---\nOne.\n---\nTwo.\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00"
	for _, source := range []string{clean, utf16, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "\n\n--- \nModel: m\nACCESS: Read\n---\t\n\nOne.\n---\nTwo."} {
		r := load(t, library(t, map[string]string{"p/.locum/roles/Docs.MD": source}), "DOCS")
		if r.Name != "docs" || r.Model != "m" || r.Access != Read || r.Instructions != "One.\n---\nTwo." {
			t.Errorf("%q gives %+v", source, r)
		}
	}
}

func TestLaterFilesRefineEarlierOnes(t *testing.T) {
	l := library(t, map[string]string{
		"u/roles/worker.md":             "---\nengine: claude\nmodel: opus\nscope: game\n---\n",
		"p/game/.locum/roles/worker.md": "---\nengine: pi\nscope: [src]\n---\n",
		"p/.pi/agents/reviewer.md":      "---\nname: Rev\ntools: read, write, edit\nmodel: mock/other\ncolor: {a: 1}\n---\nBe strict.",
		"p/.pi/agents/scout.md":         "---\ntools: [read, grep]\nmodel: sonnet\n---\nLook.",
		"p/.pi/agents/tester.md":        "---\ndescription: Use it when: tests fail\nuser: \"x\" y\ntools:\n- read\n- bash\n---\nTry.",
		"p/.pi/agents/README.md":        "Our agents.",
	})
	if r := load(t, l, Worker); r.Engine != "pi" || r.Model != "" || len(r.Scopes) != 2 || r.Scopes[1][0] != "game/src" || r.Verdict != DoneKind || r.Instructions == "" {
		t.Errorf("worker: %+v", r)
	}
	if r := load(t, l, Reviewer); r.Access != Read || !r.Judges() || r.Instructions != "Be strict." || r.PiModel != "mock/other" || r.Model != "" {
		t.Errorf("reviewer: %+v", r)
	}
	if scout, tester := load(t, l, "scout"), load(t, l, "tester"); scout.Access != Read || scout.PiModel != "" || tester.Access != Run {
		t.Errorf("scout: %+v, tester: %+v", scout, tester)
	}
	if got := strings.Join(l.Names(), " "); got != "decomposer reviewer scout tester verifier worker" {
		t.Errorf("names: %s", got)
	}
}

func TestBadRoles(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"reviewer", "---\naccess: write\n---\n", "cannot widen"},
		{"reviewer", "---\nverdict: none\n---\n", "cannot change the role's verdict"},
		{"x", "---\nengine: Command\n---\nx", "command engine"},
		{"x", "\n---\nmodel: m\nallow_write: /\n---\nx", `line 4: unknown key "allow_write"`},
		{"x", "---\nmodel: --yolo\n---\nx", "cannot name a model"},
		{"x", "---\naccess: root\n---\nx", "use read, run or write"},
		{"x", "---\nscope: ../..\n---\nx", "outside the project"},
		{"x", "---\nrequires: ../secret\n---\nx", "outside the project"},
		{"x", "---\nmodel: m\nx", "never ends"},
		{"x", "\n", "no instructions"},
		{"x", "-> ../../../secret.md", "can link only"},
		{"x", "-> ../../.env", "can link only"},
	} {
		l := library(t, map[string]string{"p/.locum/roles/" + c.name + ".md": c.source, "secret.md": "key", "p/.env": "key"})
		if _, err := l.Load(c.name); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: %v, want %q", c.source, err, c.want)
		}
	}
	for _, name := range []string{"../x", "/etc/passwd", "a/b", "..", "-x", ""} {
		if _, err := library(t, nil).Load(name); err == nil || !strings.Contains(err.Error(), "not a path") {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestGodotMakerModels(t *testing.T) {
	for _, c := range []struct{ config, engine, want string }{
		{"worker_model: mock/other\npipeline: {model: x}", "pi", "mock/other"},
		{"worker_model: Sonnet\nvqa_fallback_model: native", "pi", ""},
		{"worker_model: inherit", "pi", ""},
		{"reviewer_model: mock/other", "pi", ""},
		{"agent: pi\nworker_model: mock/other\nvqa_model: native", "claude", ""},
		{"agent: claude-code\nworker_model: claude-x", "claude", "claude-x"},
		{"asset_image_model: native", "pi", "error: grok:<model>"},
		{"vqa_model: Native", "pi", "error: vqa_model cannot be native"},
	} {
		l := library(t, map[string]string{"p/game/.godotmaker/config.yaml": c.config})
		got, err := l.ModelOn(c.engine, load(t, l, Worker))
		if want, fails := strings.CutPrefix(c.want, "error: "); fails != (err != nil) || (fails && !strings.Contains(err.Error(), want)) || (!fails && got != want) {
			t.Errorf("%q on %s: %q, %v", c.config, c.engine, got, err)
		}
	}
}
