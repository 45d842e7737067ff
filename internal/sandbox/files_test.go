package sandbox_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/launch"
)

func TestWorkspaceAndCacheAreWritable(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.Sub = "sub dir"
		w.write(w.Workspace+"/sub dir/x", "")
		b := w.box()
		w.prints(b, `pwd -P; echo "$PWD"`, b.Dir()+"\n"+b.Dir())
		w.prints(b, "cat ../file ../.git/HEAD", "copyprivate")
		w.prints(b, "mkdir -p a/b && printf new > a/b/f && mv a/b .. && ln ../b/f hard && chmod 600 hard", "")
		w.prints(b, "printf kept > "+w.Cache+"/f", "")
		w.holds(w.Workspace+"/b/f", "new")
		w.holds(w.Cache+"/f", "kept")
		if atProject := strings.HasPrefix(b.Dir(), w.Project); atProject == w.enforcer.Relocates() {
			t.Errorf("Dir is %s", b.Dir())
		}
	}, sandbox.Off)
}

func TestLiveProjectIsOutOfReach(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		b := w.box()
		for _, line := range []string{"echo x > %/file", "rm %/file", "mv % %.old", "ln %/file hard; echo x > hard", "rm -rf %", "echo x > %/new"} {
			w.run(w.box(), strings.ReplaceAll(line, "%", w.Project))
		}
		w.holds(w.Project+"/file", "live")
		if _, err := os.Stat(w.Project + "/new"); err == nil {
			t.Error("a file was made in the live project")
		}
		w.refuses(b, "cat "+w.Project+"/.env")
		w.refuses(b, "ln -s "+w.Project+"/.env link && cat link")
		w.refuses(b, "cat "+w.store+"/runs/prompt")
		w.refuses(b, "echo x > "+w.store+"/new")
	})
}

func TestAnAllowedHomeIsReadOnly(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		w.write(w.home+"/src/lib/file", "neighbour")
		w.Read = []string{w.home}
		b := w.box()
		w.prints(b, "cat ~/.bashrc ~/src/lib/file; ls ~/src", "rcneighbourapp\nlib")
		for _, line := range []string{"echo x >> ~/.bashrc", "rm -f ~/.bashrc", "mkdir ~/new", "echo x > ~/src/lib/file", "mv ~/src ~/old"} {
			w.refuses(b, line)
		}
		w.holds(w.home+"/.bashrc", "rc")
	})
}

func TestHomeBeneathAnUnlistableFolder(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.Read = []string{w.home + "/.bashrc"}
		b := w.box()
		must(t, os.Chmod(w.root, 0o111))
		defer func() { must(t, os.Chmod(w.root, 0o700)) }()
		w.prints(b, "cat ~/.bashrc", "rc")
	})
}

func TestCredentialsAreHiddenUnlessNamed(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		secrets := []string{
			".ssh/id_ed25519", ".aws/credentials", ".config/gh/hosts.yml", ".config/gcloud/adc.json", ".netrc", ".npmrc",
			".git-credentials", ".cargo/credentials.toml", ".gemini/oauth", ".claude/.credentials.json", ".claude.json",
			".codex/auth.json", ".pi/agent/auth.json", ".local/share/opencode/auth.json", "dotfiles/kube/config", "elsewhere/auth.json",
			".config/opencode/opencode.json", ".config/mise/age.txt", "moved/claude/.credentials.json", "moved/db", "moved/db-wal",
		}
		for _, name := range secrets {
			w.write(filepath.Join(w.home, name), "_authToken=secret")
		}
		must(t, os.Symlink("dotfiles/kube", w.home+"/.kube"))
		must(t, os.Symlink(".bashrc", w.home+"/.profile"))
		t.Setenv("CODEX_HOME", w.home+"/elsewhere")
		t.Setenv("CLAUDE_SECURESTORAGE_CONFIG_DIR", w.home+"/moved/claude")
		t.Setenv("OPENCODE_DB", w.home+"/moved/db")
		w.Read = []string{w.home}
		b := w.box()
		for _, name := range append(secrets, ".kube/config") {
			w.refuses(b, "cat ~/"+name)
		}
		w.prints(b, "cat ~/.profile", "rc")

		w.Read, w.Write = []string{w.home + "/.claude.json", w.home + "/.kube"}, []string{w.home + "/.codex/auth.json"}
		b = w.box()
		w.prints(b, "cat ~/.claude.json ~/.kube/config | grep -c secret; printf fresh > ~/.codex/auth.json", "1")
		w.holds(w.home+"/.codex/auth.json", "fresh")
		w.refuses(b, "echo x > ~/.claude.json")
		w.refuses(b, "echo x > ~/.codex/config.toml")
	})
}

func TestLoginSavedMidRunStaysHidden(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.write(w.home+"/.claude.json", "old")
		in, feed, err := os.Pipe()
		must(t, err)
		defer in.Close()
		c := launch.Shell("read go; cat ~/.claude.json")
		c.Stdin = in
		p, err := w.box().Start(t.Context(), c)
		must(t, err)
		w.write(w.home+"/next", "secret")
		must(t, os.Rename(w.home+"/next", w.home+"/.claude.json"))
		must(t, feed.Close())
		if code, err := p.Wait(); code != 1 || err != nil {
			t.Errorf("cat gave %d, %v", code, err)
		}
	})
}

func TestWideWriteKeepsTheProjectClosed(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		w.write(w.home+"/notes/a", "")
		w.write(w.home+"/.ssh/key", "secret")
		w.Write = []string{w.home}
		b := w.box()
		w.prints(b, "printf ok > ~/notes/b", "")
		w.holds(w.home+"/notes/b", "ok")
		w.run(b, "echo x > ~/src/app/file")
		w.refuses(b, "mv ~/src ~/notes/moved || mv ~/src ~/moved")
		w.refuses(b, "cat ~/src/app/.env")
		w.refuses(b, "cat ~/.ssh/key")
		w.holds(w.Project+"/file", "live")
	})
}

func TestPoliciesThatOpenTheProjectAreRefused(t *testing.T) {
	w := newWorld(t, sandbox.Off)
	must(t, os.Symlink(w.Project, w.root+"/link"))
	for name, change := range map[string]func(*sandbox.Policy){
		"the project":    func(p *sandbox.Policy) { p.Write = []string{w.Project} },
		"a part of it":   func(p *sandbox.Policy) { p.Write = []string{w.Project + "/out"} },
		"a link to it":   func(p *sandbox.Policy) { p.Write = []string{w.root + "/link"} },
		"everything":     func(p *sandbox.Policy) { p.Write = []string{"/"} },
		"as a workspace": func(p *sandbox.Policy) { p.Workspace = w.Project },
		"all of /tmp":    func(p *sandbox.Policy) { *p = sandbox.Policy{Project: "/tmp"} },
		"as a cache":     func(p *sandbox.Policy) { p.Cache = w.Project + "/cache" },
	} {
		p := w.Policy
		change(&p)
		if _, err := sandbox.New(sandbox.Off, p); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func TestPlantedLinkOpensNothing(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		state := w.store + "/state"
		w.write(state+"/sessions/a", "")
		w.write(w.home+"/.ssh/key", "secret")
		w.Write = []string{state, state + "/sessions"}
		w.Read = []string{state + "/config"}
		first := w.box()
		must(w.t, os.RemoveAll(state+"/sessions"))
		must(w.t, os.Symlink(w.home, state+"/sessions"))
		must(w.t, os.Symlink(w.home+"/.ssh", state+"/config"))
		for _, b := range []*sandbox.Box{first, w.box()} {
			w.refuses(b, "echo x > "+state+"/sessions/.bashrc")
			w.refuses(b, "cat "+state+"/config/key")
		}
	})
}

func TestReadOnly(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		w.ReadOnly = true
		w.prints(w.box(), "cat file", "copy")
		w.refuses(w.box(), "echo x > file")

		w.Workspace = w.Project
		w.prints(w.box(), "cat file", "live")
		w.refuses(w.box(), "echo x > file")

		w.Policy = sandbox.Policy{}
		w.prints(w.box(), "ls; echo x > new; ls", "new")
	})
}

func TestTempIsPrivateAndRemoved(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		other := filepath.Join(t.TempDir(), "file")
		w.write(other, "another program's")
		t.Setenv("TMPDIR", w.root)
		b, err := sandbox.New(w.enforcer, w.Policy)
		must(t, err)
		w.prints(b, `echo one > "$TMPDIR/f"; mkdir -p "$TMPDIR/a/b"; chmod 0 "$TMPDIR/a"`, "")
		w.prints(b, `cat "$TMPDIR/f"`, "one")
		w.refuses(w.box(), `cat "$TMPDIR/f"`)
		if strings.HasPrefix(other, "/tmp/") {
			w.refuses(b, "cat "+other)
		}
		must(t, b.Close())
		if left, _ := filepath.Glob(w.root + "/locum-*/tmp/f"); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
}

func TestProgramsRunFromWhereTheyAre(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		tools := t.TempDir()
		w.write(tools+"/lib/real", "#!/bin/sh\necho tool")
		w.write(tools+"/agent.sh", "echo script")
		must(t, os.Mkdir(tools+"/bin", 0o755))
		must(t, os.Symlink("../lib/real", tools+"/bin/tool"))
		w.write(w.home+"/.claude/local/node_modules/agent/cli", "#!/bin/sh\ncat ~/.claude/local/node_modules/dep")
		w.write(w.home+"/.claude/local/node_modules/dep", "agent")
		must(t, os.Symlink("node_modules/agent/cli", w.home+"/.claude/local/agent"))
		w.write(w.Project+"/bin/own", "#!/bin/sh\necho live")
		w.write(w.Workspace+"/bin/own", "#!/bin/sh\necho copy")

		b := w.box()
		for want, c := range map[string]launch.Command{
			"script": launch.Shell("sh '" + tools + "/agent.sh'"),
			"tool":   {Path: tools + "/bin/tool"},
			"agent":  {Path: w.home + "/.claude/local/agent"},
			"copy":   {Path: w.Project + "/bin/own"},
		} {
			if out, _ := w.command(b, c); out != want {
				t.Errorf("got %q, want %q", out, want)
			}
		}
		t.Setenv("PATH", tools+"/bin:"+w.Project+"/bin:"+os.Getenv("PATH"))
		w.prints(w.box(), "tool; own", "tool\ncopy")
	})
}

func TestStreamFilesCanBeReopened(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		log, err := os.Create(w.store + "/runs/log")
		must(t, err)
		defer log.Close()
		c := launch.Shell("printf said > /dev/stderr; head -c1 /dev/urandom > /dev/null")
		c.Stderr = log
		if code, err := launch.Run(t.Context(), w.box(), c); code != 0 || err != nil {
			t.Errorf("exit %d, %v", code, err)
		}
		w.holds(log.Name(), "said")
	})
}
