package kept_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// scatter leaves work in an ignored file, on a side branch, in a stash and in a worktree.
const scatter = `set -e
echo ignored >core.ts
git checkout -qb side; echo branch >a.txt; git commit -qam side; git checkout -q -
echo stash >a.txt; git stash push -qm later
git worktree add -q --detach trees/spike; echo worktree >trees/spike/a.txt
`

// gather copies each piece of that work into the files.
const gather = `{ cat core.ts; git show side:a.txt stash:a.txt kept/spike:a.txt; } >found.txt`

func newWorld(t *testing.T, o rig.Options) *rig.World {
	t.Helper()
	o.Files = map[string]string{".gitignore": "core.*\n", "a.txt": "one\n"}
	return rig.New(t, o)
}

// wantAllBack wants the run to name all that scatter left, and its next turn to find it.
func wantAllBack(t *testing.T, w *rig.World, r record.Result) {
	t.Helper()
	var kinds []record.KeptKind
	for _, k := range r.Kept {
		kinds = append(kinds, k.Kind)
	}
	want := []record.KeptKind{record.KeptCommits, record.KeptStash, record.KeptWorktree, record.KeptFile}
	if !slices.Equal(kinds, want) || len(r.ChangedPaths) > 0 {
		t.Fatalf("kept %v and changed %v, want %v and no change; warnings: %q", r.Kept, r.ChangedPaths, want, r.Warnings)
	}
	w.Locum("continue", r.ID, "--no-check", "--command", gather).Want(0)
	w.Locum("diff", "last").Want(0, "+ignored\n+branch\n+stash\n+worktree\n")
}

func TestWorkIsKeptUnderEachEnforcer(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		w := newWorld(t, rig.Options{Enforcer: enforcer, Unprivileged: true})
		wantAllBack(t, w, w.Locum("run", "--json", "--command", scatter).Result())
	})
}

func TestWorktreeInTheTemporaryFolderIsKept(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		w := newWorld(t, rig.Options{Enforcer: enforcer})
		line := strings.ReplaceAll(scatter, "trees/", "$TMPDIR/")
		wantAllBack(t, w, w.Locum("run", "--json", "--command", line).Result())
	})
}

func TestWorkIsKeptAfterATimeout(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	var r record.Result
	rig.WithTimeLimit(t, func(limit string) bool {
		r = w.Result("run", "--timeout", limit, "--command", scatter+"echo scattered; sleep 999")
		return strings.Contains(w.Printed(r), "scattered")
	})
	if r.Status != record.Timeout {
		t.Fatalf("the status is %s", r.Status)
	}
	wantAllBack(t, w, r)
}

// startScattering starts a run, and returns once its delegate has left all its work and is waiting.
func startScattering(t *testing.T, w *rig.World) *rig.Process {
	t.Helper()
	// The delegate's sleep is the only process whose arguments hold the two halves together.
	marker := rig.Marker()
	line := scatter + "exec sleep " + marker[:1] + `""` + marker[1:]
	process := w.Start(w.Command("locum", "run", "--command", line))
	rig.Eventually(t, "the delegate to finish its edits", func() bool { return len(rig.Survivors(t, marker)) > 0 })
	return process
}

func TestWorkIsKeptAfterACancel(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	process := startScattering(t, w)
	w.Locum("cancel", "last").Want(0)
	process.Wait()
	wantAllBack(t, w, w.Locum("show", "--json", "last").Result())
}

func TestWorkIsKeptAfterACrash(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	process := startScattering(t, w)
	if err := process.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	process.Wait()
	r := w.Locum("show", "--json", "last").Result()
	if r.Status != record.Interrupted {
		t.Fatalf("the status is %s", r.Status)
	}
	wantAllBack(t, w, r)
}

func TestSnapshotWaitsForACheckout(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: map[string]string{".gitattributes": "m.txt filter=slow\n", "a.txt": "old\n", "m.txt": "old\n", "z.txt": "old\n"}})
	w.Git("checkout", "-qb", "next")
	w.Commit(map[string]string{"a.txt": "new\n", "m.txt": "new\n", "z.txt": "new\n"})
	w.Git("checkout", "-q", "-")
	// The filter holds git between the first file and the last. It keeps the lock fresh, since an old one is not waited for.
	w.Git("config", "filter.slow.smudge", `touch "$HOME/halfway"; until test -e "$HOME/go-on"; do touch .git/index.lock; sleep 0.05; done; cat`)
	checkout := w.Start(w.Command("git", "checkout", "-q", "next"))
	rig.Eventually(t, "git to be halfway", func() bool { return w.Exists(w.Home + "/halfway") })

	run := w.Start(w.Command("locum", "run", "--json", "--read-only", "--command", "cat a.txt m.txt z.txt"))
	rig.Eventually(t, "the run to begin its copy", func() bool {
		return strings.Contains(strings.ToLower(w.Locum("logs", "last").Stdout), "copy")
	})
	w.Start(w.Command("touch", w.Home+"/go-on")).Wait().Want(0)
	checkout.Wait().Want(0)
	r := run.Wait().Want(0).Result()
	if strings.TrimSpace(r.Answer) != "new\nnew\nnew" || r.BaseCommit != w.Git("rev-parse", "next") {
		t.Fatalf("the delegate saw %q on %s", r.Answer, r.BaseCommit)
	}
}
