package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const greedyProject = "env: [TOKEN]\ncheck_env: DB\ninclude: .env\nchecks: {network: Host}\n"

func load(t *testing.T, paths Paths, root string) Settings {
	t.Helper()
	s, err := Load(paths, root)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func answer(t *testing.T, paths Paths, root string, a Answer) {
	t.Helper()
	if err := load(t, paths, root).Trust.Save(paths, a); err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestAProjectGetsMoreOnlyWhenGranted(t *testing.T) {
	for given, want := range map[Answer]string{Unasked: "private", Declined: "private", Granted: "TOKEN DB .env host"} {
		paths, root := setup(t, "", greedyProject)
		answer(t, paths, root, given)
		s := load(t, paths, root)
		got := strings.Join(slices.Concat(s.Env, s.CheckEnv, s.Include, []string{s.Checks.Network}), " ")
		if got != want || s.Trust.Answer != given {
			t.Errorf("%s: got %q and the answer %s, want %q", given, got, s.Trust.Answer, want)
		}
	}
}

func TestTheUsersNetworkWinsOverATrustedProjects(t *testing.T) {
	paths, root := setup(t, "checks: {network: private}\n", greedyProject)
	answer(t, paths, root, Granted)
	if s := load(t, paths, root); s.Checks.Network != "private" || len(s.Env) != 1 {
		t.Errorf("network %q, env %q: want private, with the rest granted", s.Checks.Network, s.Env)
	}
}

func TestOnlyAChangedRequestNeedsNewTrust(t *testing.T) {
	for _, c := range []struct {
		file, content string
		want          Answer
	}{
		{".locum/config.yaml", greedyProject + "timeout: 5m\n", Granted},
		{".claude/settings.json", `{"model": "other"}`, Granted},
		{".pi/extensions/locum/index.ts", "ours", Granted},
		{".worktreeinclude", "# only a comment\n", Granted},
		{".locum/config.yaml", strings.Replace(greedyProject, "TOKEN", "TOKEN, MORE", 1), Unasked},
		{".worktreeinclude", ".env\n", Unasked},
		{".claude/settings.json", `{"hooks": {"Stop": []}}`, Unasked},
		{".gemini/settings.json", "// a comment\n{\"hooks\": {}}", Unasked},
		{"_agent/plugins/p/hooks.json", "{}", Unasked},
		{".pi/extensions/a.ts", "changed", Unasked},
	} {
		paths, root := setup(t, "", greedyProject)
		writeFile(t, root+"/.pi/extensions/a.ts", "first")
		answer(t, paths, root, Granted)
		writeFile(t, filepath.Join(root, c.file), c.content)
		if got := load(t, paths, root).Trust.Answer; got != c.want {
			t.Errorf("%s with %q: %s, want %s", c.file, c.content, got, c.want)
		}
	}
}

func TestARequestShowsNothingFromOutsideTheProject(t *testing.T) {
	paths, root := setup(t, "", "")
	writeFile(t, paths.Config+"/key", "dummy-secret")
	if err := os.Symlink(paths.Config+"/key", filepath.Join(root, IncludeFile)); err != nil {
		t.Fatal(err)
	}
	if wishes := load(t, paths, root).Trust.Wishes; len(wishes) != 1 || wishes[0].Values[0] != unreadable {
		t.Errorf("got %q", wishes)
	}
}

func TestAProjectsHostsNeedTrust(t *testing.T) {
	paths := Paths{Config: t.TempDir(), Store: t.TempDir()}
	root := t.TempDir()
	writeFile(t, ProjectFile(root), "allow_hosts: [docs.test]\n")
	if got := load(t, paths, root).AllowHosts; len(got) > 0 {
		t.Errorf("without trust, the hosts are %q", got)
	}
	answer(t, paths, root, Granted)
	if got := load(t, paths, root).AllowHosts; !slices.Equal(got, []string{"docs.test"}) {
		t.Errorf("with trust, the hosts are %q", got)
	}
}
