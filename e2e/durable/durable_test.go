// Package durable_test shows that no ending loses work or leaves anything behind.
package durable_test

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/dirs"
)

func TestMain(m *testing.M) { rig.Main(m) }

// world has a folder in which delegates and the test can signal each other. The flags let a run use it.
func world(t *testing.T, o rig.Options) (w *rig.World, signals string, flags []string) {
	if o.Files == nil {
		o.Files = map[string]string{"a.txt": "one\n", ".gitignore": "out\n"}
	}
	w = rig.New(t, o)
	signals = w.Path("../signals")
	w.Write(signals+"/", "")
	w.Env["LOCUM_HOME"] = w.Home + "/locum"
	return w, signals, []string{"--allow-write", signals}
}

func awaitFile(path string) string { return "until test -e " + path + "; do sleep 0.05; done" }

func list(w *rig.World) (runs []record.Result) {
	out := w.Locum("list", "--json", "--limit", "0").Want(0)
	if out.Stderr != "" && !strings.Contains(out.Stderr, "cut short") {
		w.T.Fatalf("list complained: %s", out.Stderr)
	}
	out.JSON(&runs)
	return runs
}

func TestAKilledRunKeepsItsPatchAndItsConversation(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		w, signals, flags := world(t, rig.Options{Enforcer: enforcer, Tools: []string{"agy"}, Env: map[string]string{"LOCUM_AGY_AUTH": "sign-in"}})
		marker := rig.Marker()
		task := fmt.Sprintf("fake: write a.txt two ;; background sleep %s ;; run touch %s/edited ;; hang", marker, signals)
		p := w.Start(w.Command("locum", append([]string{"run", task}, flags...)...))
		rig.Eventually(t, "the edit", func() bool {
			return w.Exists(signals+"/edited") && strings.Contains(list(w)[0].Activity, "$ touch ")
		})
		if err := p.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		p.Wait()
		// Another run comes first, and must not reuse the workspace before the patch is saved.
		killed := list(w)[0].ID
		w.Locum("run", "--command", "touch other").Want(0)
		if r := w.Result("show", killed); r.Status != record.Interrupted || !slices.Equal(r.ChangedPaths, []string{"a.txt"}) {
			t.Fatalf("got %s with %q", r.Status, r.ChangedPaths)
		}
		if left := rig.Survivors(t, marker); len(left) > 0 {
			t.Errorf("processes %v survive", left)
		}
		r := w.Result("continue", killed, "fake: write b.txt b ;; report turn")
		if r.Status != record.PatchReady || !slices.Equal(r.ChangedPaths, []string{"a.txt", "b.txt"}) || strings.TrimSpace(r.Answer) != "2" {
			t.Errorf("got %s with %q on turn %q", r.Status, r.ChangedPaths, r.Answer)
		}
	})
}

func TestAFreshStartIsNoticed(t *testing.T) {
	t.Parallel()
	w, _, _ := world(t, rig.Options{Tools: []string{"agy"}, Env: map[string]string{"LOCUM_AGY_AUTH": "sign-in"}})
	w.Locum("run", "fake: write a.txt two").Want(0)
	w.Sh("rm -r $LOCUM_HOME/store/threads/*/state-agy")
	w.Locum("continue", "last", "fake: write b.txt b").Want(0, "started afresh", "a.txt")
}

func TestInterruptCancels(t *testing.T) {
	t.Parallel()
	w, signals, flags := world(t, rig.Options{})
	p := w.Start(w.Command("locum", append([]string{"run", "--command", "trap 'exit 0' TERM; echo two >a.txt; touch " + signals + "/edited; sleep 999"}, flags...)...))
	rig.Eventually(t, "the edit", func() bool { return w.Exists(signals + "/edited") })
	if err := p.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	p.Wait().Want(1, "cancelled", "a.txt")
}

func TestRunsOutliveTheirCallersAndQueue(t *testing.T) {
	t.Parallel()
	w, signals, flags := world(t, rig.Options{Env: map[string]string{"LOCUM_MAX_RUNS": "3"}})
	const n = 20
	for i := range n {
		line := fmt.Sprintf("touch %s/began-%d; %s; cat a.txt >file-%[2]d", signals, i, awaitFile(signals+"/go"))
		caller := w.Command("sh", append([]string{"-c", `locum "$@"; kill -9 0`, "sh", "run", "--background", "--command", line}, flags...)...)
		if caller.SysProcAttr == nil {
			caller.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		}
		w.Start(caller).Wait().Want(-1)
	}
	// Queued runs have their snapshots already.
	w.Write("a.txt", "later\n")
	began := func() int { return len(strings.Fields(w.Sh("ls " + signals))) }
	rig.Eventually(t, "three runs begin", func() bool { return began() >= 3 })
	runs := list(w)
	queued := slices.DeleteFunc(slices.Clone(runs), func(r record.Result) bool { return r.Status != record.Queued })
	if len(queued) != n-3 || began() != 3 || !strings.Contains(queued[0].Activity, "waiting for a place") {
		t.Fatalf("%d queued and %d began:\n%s", len(queued), began(), w.Locum("list"))
	}
	w.Locum("wait", "--timeout", "50ms", "last").Want(3, "queued")
	w.Locum("discard", "last").Want(1, "still going")
	w.Locum("cancel", "last").Want(0, "cancelled")
	follower := w.Start(w.Command("locum", "logs", "--follow", runs[1].ID))
	w.Write(signals+"/go", "")
	for _, r := range runs[1:] {
		w.Locum("wait", r.ID).Want(0, "patch_ready")
		w.Locum("diff", r.ID).Want(0, "+one")
	}
	follower.Wait().Want(0, "waiting for a place", "collecting the changes")
}

func TestTurnsOfOneConversationTakeTurns(t *testing.T) {
	t.Parallel()
	w, signals, flags := world(t, rig.Options{})
	first := w.Result("run", append([]string{"--background", "--command", awaitFile(signals+"/go") + "; echo 1 >first"}, flags...)...)
	second := w.Result("continue", first.ID, "--background", "--command", "cat first >second")
	if second.Status != record.Queued {
		t.Errorf("the second turn is %s", second.Status)
	}
	w.Write(signals+"/go", "")
	if r := w.Result("wait", second.ID); r.Status != record.PatchReady || !slices.Equal(r.ChangedPaths, []string{"first", "second"}) {
		t.Errorf("got %s with %q", r.Status, r.ChangedPaths)
	}
}

func TestManyRunsAndAppliesBesideGC(t *testing.T) {
	t.Parallel()
	w, signals, _ := world(t, rig.Options{Env: map[string]string{"LOCUM_MAX_RUNS": "32"}})
	gc := w.Start(w.Command("sh", "-c", "until test -e "+signals+"/done; do locum gc || exit 1; sleep 0.02; done"))
	var runs []*rig.Process
	for i := range 32 {
		line := fmt.Sprintf("cat a.txt >file-%d", i)
		runs = append(runs, w.Start(w.Command("locum", "run", "--json", "--apply", "--command", line, "--check", fmt.Sprintf("grep one file-%d", i))))
	}
	for i, p := range runs {
		name := fmt.Sprint("file-", i)
		if r := p.Wait().Want(0).Result(); !r.Verified || !slices.Equal(r.ChangedPaths, []string{name}) || w.Read(name) != "one\n" {
			t.Errorf("run %d: verified %v, changed %q", i, r.Verified, r.ChangedPaths)
		}
	}
	w.Write(signals+"/done", "")
	gc.Wait().Want(0)
}

func TestDiskUseDoesNotGrow(t *testing.T) {
	t.Parallel()
	w, _, _ := world(t, rig.Options{})
	const output = 50 << 20
	for i := range 30 {
		w.Locum("run", "--command", fmt.Sprintf("mkdir out && head -c %d /dev/zero >out/%d && echo two >a.txt", output, i)).Want(0)
	}
	if size := dirs.Size(w.Env["LOCUM_HOME"]); size > output+10<<20 {
		t.Errorf("30 runs take %d MB", size>>20)
	}
	// Past the cap, workspaces and caches go unasked, and patches stay.
	w.Env["LOCUM_DISK_LIMIT"] = "5MB"
	w.Locum("run", "--command", "mkdir -p out $XDG_CACHE_HOME && head -c 9000000 /dev/zero | tee out/x >$XDG_CACHE_HOME/x && echo two >a.txt").Want(0)
	if size := dirs.Size(w.Env["LOCUM_HOME"] + "/cache"); size > 5e6 {
		t.Errorf("the cache takes %d MB", size>>20)
	}
	w.Locum("apply", list(w)[30].ID).Want(0)
}

// faults is how often each fault test kills locum. LOCUM_TEST_FAULTS raises it.
func faults() int {
	if n, err := strconv.Atoi(os.Getenv("LOCUM_TEST_FAULTS")); err == nil {
		return n
	}
	return 20
}
