package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/internal/util/dirs"
)

// setup writes the two files, where "PROJECT" stands for the project's path.
func setup(t *testing.T, user, project string) (Paths, string) {
	t.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "LOCUM_") {
			t.Setenv(name, "")
		}
	}
	paths, root := Paths{Config: t.TempDir(), Store: t.TempDir()}, dirs.Real(t.TempDir())
	for file, content := range map[string]string{paths.UserFile(): user, ProjectFile(root): project} {
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(strings.ReplaceAll(content, "PROJECT", root)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return paths, root
}

func TestStrongerSourcesWin(t *testing.T) {
	paths, root := setup(t,
		"engine: agy\nmodel: pro\ntimeout: 5m\nsilence: 60\nenv: A\ndisk_limit: 2 GB\nprojects:\n  PROJECT:\n    env: [B]\n  /elsewhere:\n    env: [C]\n",
		"timeout: 6m\nchecks: make test\n")
	t.Setenv("LOCUM_ENGINE", "pi")
	s, err := Load(paths, root)
	if err != nil {
		t.Fatal(err)
	}
	if s.Engine != "pi" || s.Model != "" {
		t.Errorf("engine %q, model %q: want pi without agy's model", s.Engine, s.Model)
	}
	if s.Timeout != Duration(6*time.Minute) || s.Silence != Duration(time.Minute) || s.DiskLimit != 2e9 {
		t.Errorf("timeout %v, silence %v, disk %v", s.Timeout, s.Silence, s.DiskLimit)
	}
	if !slices.Equal(s.Env, []string{"A", "B"}) || !slices.Equal(s.Checks.Commands, []string{"make test"}) {
		t.Errorf("env %q, checks %q", s.Env, s.Checks.Commands)
	}
}

func TestAProjectsSectionAddsToAnEngine(t *testing.T) {
	s, err := Load(setup(t, "engines:\n  mine: {acp: [x], env: A, model: a}\nprojects:\n  PROJECT:\n    engines:\n      mine: {env: B, model: b}\n", ""))
	if e := s.Engines["mine"]; err != nil || e.Model != "b" || !slices.Equal(e.ACP, []string{"x"}) || !slices.Equal(e.Env, []string{"A", "B"}) {
		t.Errorf("got %+v, error %v", e, err)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, content := range map[string]string{
		"clean":       "sandbox: off\nchecks:\n  commands: [a]\n",
		"windows":     "\ufeffsandbox: off\r\n\r\nchecks:\r\n  commands:\r\n    - a\r\n",
		"letter case": "Sandbox: OFF\nCHECKS:\n  Commands: a\n",
		"utf-16":      "\xff\xfe" + strings.Join(strings.Split("sandbox: off\nchecks: [a]\n", ""), "\x00") + "\x00",
	} {
		s, err := Load(setup(t, content, "# nothing yet\n"))
		if err != nil || s.Sandbox != "off" || !slices.Equal(s.Checks.Commands, []string{"a"}) {
			t.Errorf("%s: sandbox %q, checks %q, error %v", name, s.Sandbox, s.Checks.Commands, err)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for _, c := range []struct{ user, project, want string }{
		{"\nengin: pi\n", "", `line 2: unknown key "engin"`},
		{"checks:\n  comands: [a]\n", "", `line 2: unknown key "comands"`},
		{"timeout: soon\n", "", `"soon" is not a length of time`},
		{"timeout: -5\n", "", `"-5" is not a length of time`},
		{"sandbox: docker\n", "", `sandbox cannot be "docker"`},
		{"engine: a\nEngine: b\n", "", `already defined`},
		{"a: [\n", "", `config.yaml: line`},
		{"", "checks: [a, ' ']\n", `a check is empty`},
		{"", "model: --yolo\n", `"--yolo" cannot name a model`},
		{"", "repair: 50\n", `repair cannot be 50`},
		{"", "allow_write: [/]\n", `cannot set "allow_write"`},
		{"", "sandbox: off\n", `cannot set "sandbox"`},
		{"", "env: A\nallow_read: [/]\n", `cannot set "allow_read"`},
		{"", "agy: {auth: sign-in}\n", `cannot set "agy"`},
		{"", "engines: {pi: {program: ./x}}\n", `cannot set "engines"`},
	} {
		if _, err := Load(setup(t, c.user, c.project)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("user %q, project %q: got %v, want %s", c.user, c.project, err, c.want)
		}
	}
}

func TestSavingTheSignInKeepsTheRest(t *testing.T) {
	for _, content := range []string{"# mine\n", "# mine\nengine: pi\n", "# mine\nagy:\n", "# mine\nAgy:\n  auth: sign-in\n"} {
		paths, _ := setup(t, content, "")
		if err := SaveAgyAuth(paths, "cloud"); err != nil {
			t.Fatal(err)
		}
		s, err := Load(paths, "")
		saved, _ := os.ReadFile(paths.UserFile())
		if err != nil || s.Agy.Auth != "cloud" || !strings.Contains(string(saved), "# mine") || strings.Contains(content, "pi") != (s.Engine == "pi") {
			t.Errorf("%q became %q (error %v)", content, saved, err)
		}
	}
	paths, _ := setup(t, "a: [\n", "")
	if err := SaveAgyAuth(paths, "cloud"); err == nil {
		t.Error("a broken file was overwritten")
	}
}
