package cli_test

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// TestAwkwardProjects runs an edit through locum, and wants the project untouched by the run and exact after apply.
func TestAwkwardProjects(t *testing.T) {
	t.Parallel()
	const commit = " && git add -A && git commit -qm c"
	const edit = "echo two >a.txt"
	for name, c := range map[string]struct {
		tools      []string
		setup, dir string
		edit       string
		changed    string
		// after must succeed in the project once the patch is applied.
		after string
	}{
		"line ends and encodings": {
			setup: `git config core.autocrlf true && echo '*.bat eol=crlf' >.gitattributes && printf 'a\r\n' >w.txt && printf 'a\r\n' >x.bat &&
				printf '\377\376a\000' >u16 && printf 'caf\351\n' >latin && printf '\000\001' >bin` + commit,
			edit:    `printf 'b\n' >>w.txt; printf 'b\r\n' >>x.bat; printf 'b\000' >>u16; printf '\350\n' >>latin; printf '\002' >>bin; cksum w.txt x.bat u16 latin bin >sums`,
			changed: "bin latin sums u16 w.txt x.bat", after: "cksum w.txt x.bat u16 latin bin | cmp - sums",
		},
		"diff settings": {
			setup: "git config --global diff.external false && git config --global diff.noprefix true && git config --global color.ui always",
			after: "locum diff last | grep -x -e '--- a/a.txt'",
		},
		"lfs": {
			tools: []string{"git-lfs"},
			setup: `git lfs install --local && git lfs track '*.big' && echo whole >h.big && echo gone >p.big` + commit +
				` && git show HEAD:p.big >p.big && rm -rf .git/lfs/objects`,
			edit: "grep -x whole h.big && grep ^oid p.big && echo more >>h.big", changed: "h.big", after: "grep more h.big && grep ^oid p.big",
		},
		"git-crypt": {
			tools: []string{"git-crypt"},
			setup: `git-crypt init && echo 'secret filter=git-crypt diff=git-crypt' >.gitattributes && echo plain >secret` + commit,
			edit:  "grep -x plain secret && echo more >>secret", changed: "secret", after: "grep more secret",
		},
		"failing required filter": {
			setup: `echo 'a.txt filter=bad' >.gitattributes` + commit + ` && git config filter.bad.clean false && git config filter.bad.smudge false && git config filter.bad.required true`,
		},
		"sparse checkout": {
			setup: "mkdir in out && echo 1 >in/f && echo 1 >out/f" + commit + " && git sparse-checkout set in",
			edit:  "test ! -e out && echo two >in/f", changed: "in/f", after: "grep two in/f",
		},
		"dirty submodule": {
			setup: `git init -q ../lib && (cd ../lib && echo 1 >f` + commit + `) && git -c protocol.file.allow=always submodule add -q ../lib lib` + commit + " && echo dirty >>lib/f",
			edit:  "grep dirty lib/f && echo two >>lib/f", changed: "lib/f", after: "grep two lib/f && grep dirty lib/f",
		},
		"no commits":      {setup: "rm -rf .git && git init -q"},
		"no repository":   {setup: "rm -rf .git"},
		"linked worktree": {setup: "git worktree add -q ../linked", dir: "../linked"},
		"subfolder":       {setup: "mkdir sub && echo one >sub/a.txt", dir: "sub", changed: "sub/a.txt"},
		"mid-merge": {
			setup: "git checkout -qb side && echo side >a.txt" + commit + " && git checkout -q - && echo main >a.txt" + commit + " && ! git merge side",
			edit:  "grep '<<<<' a.txt && " + edit,
		},
		"links, modes and swaps": {
			setup:   "mkdir d ../outside && echo 1 >d/f && echo 1 >f && ln -s ../outside link" + commit,
			edit:    `rm -r d f link && echo 1 >d && mkdir f link && echo 1 >f/g && echo 1 >link/g && chmod +x a.txt && ln -s a.txt to`,
			changed: "a.txt d d/f f f/g link link/g to", after: "test -x a.txt -a -f d -a -f f/g -a -L to -a ! -L link -a ! -e ../outside/g",
		},
		"the delegate commits":           {edit: edit + commit},
		"the delegate corrupts its .git": {edit: edit + " && rm -rf .git/objects && echo junk >.git/HEAD && echo junk >.git/index", after: "grep two a.txt && git fsck"},
		"stash":                          {setup: "echo mine >a.txt && git stash -q", edit: edit + " && git stash && git stash pop && ! git stash pop", after: "git stash show -p | grep mine"},
		"the delegate edits .gitignore": {
			setup: "echo node_modules >.gitignore" + commit + " && mkdir node_modules && echo 1 >node_modules/d",
			edit:  "echo hidden.txt >.gitignore && echo 1 >hidden.txt", changed: ".gitignore hidden.txt", after: "test -f hidden.txt",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{Files: map[string]string{"a.txt": "one\n"}, Tools: append(c.tools, "cksum", "cmp")})
			w.Sh(c.setup + "\n")
			if c.dir != "" {
				w.Dir = w.Path(c.dir)
			}
			before := rig.Digest(t, w.Project)
			r := w.Result("run", "--command", cmp.Or(c.edit, edit))
			if want := strings.Fields(cmp.Or(c.changed, "a.txt")); r.Status != record.PatchReady || !slices.Equal(r.ChangedPaths, want) {
				t.Fatalf("want patch_ready with %q, got:\n%s", want, w.Locum("show", "last"))
			}
			rig.Unchanged(t, w.Project, before)
			w.Locum("apply", "last").Want(0)
			w.Sh(cmp.Or(c.after, "grep -x two a.txt"))
		})
	}
}

func TestEditsDuringARunDoNotLeakIn(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: map[string]string{"a.txt": "one\n"}})
	gate := w.Path("../gate")
	w.Write(gate+"/", "")
	w.Locum("run", "--background", "--allow-read", gate, "--command", "until test -e "+gate+"/open; do sleep 0.05; done; cat *.txt >seen").Want(0)
	w.Write("a.txt", "edited\n")
	w.Write("later.txt", "later\n")
	w.Write(gate+"/open", "")
	if r := w.Result("wait", "last"); !slices.Equal(r.ChangedPaths, []string{"seen"}) {
		t.Fatalf("changed %q", r.ChangedPaths)
	}
	w.Locum("apply", "last").Want(0)
	if seen, now := w.Read("seen"), w.Read("a.txt"); seen != "one\n" || now != "edited\n" {
		t.Errorf("the delegate saw %q, and a.txt is %q", seen, now)
	}
}

func TestHeldGitLocksStopNoRun(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: map[string]string{"a.txt": "one\n"}})
	w.Sh("touch .git/index.lock .git/config.lock")
	before := rig.Digest(t, w.Project)
	var runs []*rig.Process
	for range 8 {
		runs = append(runs, w.Start(w.Command("locum", "run", "--command", "echo two >a.txt && git commit -qam c")))
	}
	for _, p := range runs {
		p.Wait().Want(0, "patch_ready")
	}
	rig.Unchanged(t, w.Project, before)
}

func TestLongTasksArriveWhole(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: map[string]string{"a.txt": "one\n"}})
	task := strings.Repeat("naïve line\n", 100_000)
	w.Write("../task.md", "\ufeff"+strings.ReplaceAll(task, "\n", "\r\n"))
	w.Locum("run", "--background", "--task-file", "../task.md", "--no-check", "--apply", "--command", "cat >got").Want(0)
	w.Locum("wait", "last").Want(0)
	if !strings.Contains(w.Read("got"), "\n"+task) {
		t.Error("the task was changed on its way")
	}
	w.Sh("locum run --command 'echo unread >a.txt' - <../task.md")
	w.Sh("head -c 17000000 /dev/zero | locum run --command true - 2>&1 | grep 'longer than the limit'")
}

func TestAFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("mounting a small disk needs root")
	}
	w := rig.New(t, rig.Options{Files: map[string]string{"a.txt": "one\n"}, Tools: []string{"unshare", "mount"}})
	w.Write("../small/", "")
	w.Env["LOCUM_HOME"] = w.Path("../small")
	w.Write("../steps.sh", `set -ex
mount -t tmpfs -o size=3m none "$LOCUM_HOME"
head -c 4000000 /dev/urandom >big
locum run --command true | grep 'disk is full'
rm big
# The work fits on the disk, and its patch does not.
locum run --command 'head -c 2000000 /dev/urandom >work' 2>&1 | grep 'the work is kept'
mount -o remount,size=50m "$LOCUM_HOME"
locum apply --force last
test "$(wc -c <work)" -eq 2000000
`)
	w.Run("unshare", "--mount", "sh", "../steps.sh").Want(0)
}
