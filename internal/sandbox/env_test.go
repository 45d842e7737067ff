package sandbox_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/launch"
)

func TestEnvironmentIsAnAllowlist(t *testing.T) {
	w := newWorld(t, sandbox.Off)
	passes := map[string]bool{
		"HTTPS_PROXY": true, "SSL_CERT_FILE": true, "LC_PAPER": true, "RUSTFLAGS": true, "UV_PYTHON": true,
		"JAVA_TOOL_OPTIONS": true, "MAVEN_OPTS": true, "GRADLE_OPTS": true,
		"ASKED_FOR": true, "FAMILY_API_KEY": true,
		"ANTHROPIC_API_KEY": false, "GITHUB_TOKEN": false, "DATABASE_URL": false, "SSH_AUTH_SOCK": false, "GIT_DIR": false,
		"UV_PUBLISH_TOKEN": false, "npm_config__auth": false, "CARGO_REGISTRIES_X_TOKEN": false, "ASKED_FOR_NOT": false,
	}
	for name := range passes {
		t.Setenv(name, "value")
	}
	w.Env = []string{"ASKED_FOR", "FAMILY_*"}
	out, _ := w.command(w.box(), launch.Command{Path: "env", Env: []string{"LANG=mine"}})
	env := strings.Split(out, "\n")
	for name, want := range passes {
		if slices.Contains(env, name+"=value") != want {
			t.Errorf("%s passed: %v", name, !want)
		}
	}
	if !slices.Contains(env, "LANG=mine") || !slices.Contains(env, sandbox.InsideVariable+"=1") {
		t.Errorf("environment:\n%s", out)
	}
}

func TestRewrite(t *testing.T) {
	w := newWorld(t, sandbox.Off)
	must(t, os.Symlink(w.Project, w.root+"/link"))
	t.Setenv("PWD", w.root+"/link/sub")
	t.Setenv("VIRTUAL_ENV", w.Project+"/.venv")
	b := w.box()
	expand := strings.NewReplacer("LIVE", w.Project, "COPY", w.Workspace, "LINK", w.root+"/link").Replace
	for in, want := range map[string]string{
		"LIVE":                   "COPY",
		"LIVE/bin:/bin:LIVE":     "COPY/bin:/bin:COPY",
		"Look in LIVE. And LINK": "Look in COPY. And COPY",
		"-ILIVE file://LIVE/a":   "-ICOPY file://COPY/a",
		"'LIVE',(LIVE)":          "'COPY',(COPY)",
		"LIVE2 LIVE-old LIVE.gz": "LIVE2 LIVE-old LIVE.gz",
		"/mntLIVE /a/-bLIVE":     "/mntLIVE /a/-bLIVE",
	} {
		if got := b.Rewrite(expand(in)); got != expand(want) {
			t.Errorf("%s became %s", in, got)
		}
	}
	w.prints(b, "echo $VIRTUAL_ENV", w.Workspace+"/.venv")
}

func TestToolchainsOutliveAnotherHome(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.write(w.home+"/.rustup/settings.toml", "")
		w.write(w.home+"/.gitconfig", "[user]\nname = Someone\n")
		w.write(w.home+"/.npmrc", "registry=http://registry.test/\r\n//registry.test/:_authToken=secret\r\n")
		t.Setenv("RUSTUP_HOME", "")
		c := launch.Shell(`echo "$RUSTUP_HOME $CARGO_HOME"; cat "$GIT_CONFIG_GLOBAL" "$npm_config_userconfig"`)
		c.Env = []string{"HOME=" + w.Cache}
		want := w.home + "/.rustup " + w.Cache + "/cargo\n[user]\nname = Someone\nregistry=http://registry.test/"
		if out, _ := w.command(w.box(), c); out != want {
			t.Errorf("got %q", out)
		}
	})
}

func TestExplainNamesTheFlagThatWorks(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.write(w.home+"/.gradle/my cache/a", "")
		w.write(w.home+"/.aws/config", "")
		w.write(w.home+"/.cache/other", "")
		t.Setenv("DATABASE_URL", "postgres://")
		b := w.box()
		for line, want := range map[string]string{
			"echo x > ~/.gradle/lock":        "--allow-write " + w.home + "/.gradle",
			"cp file ~/.gradle/my\\ cache/a": "--allow-write '" + w.home + "/.gradle/my cache/a'",
			"mkdir ~/.m2":                    "--allow-write " + w.home + "/.m2",
			"mkdir ~/.cache/tool":            "--allow-write " + w.home + "/.cache/tool",
			"cat ~/.aws/config":              "--allow-read " + w.home + "/.aws/config",
			"cat $PWD/.env":                  "--include " + w.Project + "/.env",
			"set -u; echo $DATABASE_URL":     "--env DATABASE_URL",
			"cat ~/nothing":                  "",
			"cat $PWD/nothing":               "",
		} {
			out := w.refuses(b, line)
			hints := b.Explain("PASS one\n" + out + "\n" + out)
			if want == "" && len(hints) > 0 || want != "" && (len(hints) != 1 || !strings.HasSuffix(hints[0], want)) {
				t.Errorf("for %q: %q, want %q", out, hints, want)
			}
		}
		for _, innocent := range []string{"/bin/sh: 1: ./x: Permission denied", "GET https://example.com/a: not found", "/bin/sh: 1: make: not found"} {
			if hints := b.Explain(innocent); len(hints) > 0 {
				t.Errorf("for %q: %q", innocent, hints)
			}
		}
		w.Read, w.Write, w.Env = []string{w.home + "/.aws/config"}, []string{w.home + "/.gradle"}, []string{"DATABASE_URL"}
		w.prints(w.box(), "echo x > ~/.gradle/lock && cat ~/.aws/config && echo $DATABASE_URL", "postgres://")
	})
}

func FuzzExplain(f *testing.F) {
	b, err := sandbox.New(available(sandbox.Off)[0], sandbox.Policy{})
	if err != nil {
		f.Fatal(err)
	}
	defer b.Close()
	f.Add("mkdir: cannot create directory ‘/usr/\x1b[2J’: Read-only file system\n")
	f.Add("EACCES '/")
	f.Fuzz(func(t *testing.T, output string) {
		for _, hint := range b.Explain(output) {
			if strings.ContainsAny(hint, "\x1b\n") {
				t.Errorf("hint %q", hint)
			}
		}
	})
}
