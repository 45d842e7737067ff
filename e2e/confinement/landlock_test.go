package confinement_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// onUbuntu runs test under the Landlock that Ubuntu 24.04 has, as each user.
func onUbuntu(t *testing.T, o rig.Options, test func(*testing.T, *rig.World)) {
	t.Helper()
	t.Parallel()
	o.Enforcer = "landlock"
	o.Env = map[string]string{"LOCUM_LANDLOCK_ABI": "4"}
	rig.AsEachUser(t, o, test)
}

// website is a project whose check starts a server at a given port, and wants it to answer "good".
// Like many, the check does not notice when its server fails to start.
var website = rig.Options{Tools: []string{"node"}, Files: files{
	"page": "good",
	"check.js": `
		const port = process.argv[2]
		const ask = async () => {
			const answer = await fetch("http://127.0.0.1:" + port)
			process.exit(await answer.text() === "good" ? 0 : 1)
		}
		require("http").createServer((_, out) => out.end(require("fs").readFileSync("page"))).on("error", ask).listen(port, ask)`,
}}

func portOf(l net.Listener) string {
	return strconv.Itoa(int(netip.MustParseAddrPort(l.Addr().String()).Port()))
}

func TestLandlockNeverPassesOnTheDevServer(t *testing.T) {
	onUbuntu(t, website, func(t *testing.T, w *rig.World) {
		live := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
			t.Error("the dev server was asked")
			_, _ = io.WriteString(out, "good")
		}))
		defer live.Close()
		check := "node check.js " + portOf(live.Listener)
		fails(w, "printf bad > page", "--check", check)
		passes(w, "echo > other", "other", "--check", check)
	})
}

func TestLandlockLetsTwoRunsCheckOnOnePort(t *testing.T) {
	onUbuntu(t, website, func(t *testing.T, w *rig.World) {
		port := rig.FreePort(t)
		var runs []*rig.Process
		for _, name := range []string{"one", "two"} {
			runs = append(runs, w.Start(w.Command("locum", "run", "--json", "--command", "echo > "+name, "--check", "node check.js "+port)))
		}
		for _, run := range runs {
			if r := run.Wait().Result(); !r.Verified {
				t.Errorf("the run ended as %s:\n%s", r.Status, w.CheckLogs(r))
			}
		}
	})
}

func TestLandlockKeepsTheModesOfLiveFiles(t *testing.T) {
	onUbuntu(t, rig.Options{Files: files{"run.sh": "#!/bin/sh\n", "script": ""}}, func(t *testing.T, w *rig.World) {
		// In a file, the live path reaches the OS as it is: locum rewrites only what it starts.
		w.Commit(files{"script": "chmod 000 " + w.Project + "/run.sh || echo refused; chmod -x run.sh"})
		before := rig.Digest(t, w.Project)
		r := delegate(w, record.PatchReady, "sh script 2>/dev/null")
		if r.Answer != "refused" || strings.Join(r.ChangedPaths, " ") != "run.sh" {
			t.Errorf("the delegate said %q, and changed %q", r.Answer, r.ChangedPaths)
		}
		rig.Unchanged(t, w.Project, before)
	})
}

func TestLandlockLeavesNoSurvivorOfAKilledKeeper(t *testing.T) {
	onUbuntu(t, small, func(t *testing.T, w *rig.World) {
		// The delegate puts the marker together, so that only the sleeper itself has it.
		marker := rig.Marker()
		line := "echo b > a.txt; echo $PPID > keeper; setsid env -i sleep " + strings.Replace(marker, ".", `"".`, 1) + " & wait"
		run := w.Start(w.Command("locum", "run", "--json", "--command", line))
		var sleepers []int
		rig.Eventually(t, "the sleeper", func() bool {
			sleepers = rig.Survivors(t, marker)
			return len(sleepers) > 0
		})
		keeper, err := strconv.Atoi(strings.TrimSpace(w.Read("/proc/" + strconv.Itoa(sleepers[0]) + "/cwd/keeper")))
		if err != nil {
			t.Fatal(err)
		}
		if err := syscall.Kill(keeper, syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
		r := run.Wait().Result()
		wantStatus(w, r, record.Error)
		if left := rig.Survivors(t, marker); len(left) > 0 || r.Patch == nil {
			t.Errorf("survivors: %v, patch: %v", left, r.Patch)
		}
	})
}

func TestLandlockLetsPythonUseProcesses(t *testing.T) {
	const script = `
import multiprocessing
if __name__ == "__main__":
    for method in ("fork", "forkserver"):
        context = multiprocessing.get_context(method)
        with context.Manager() as manager, context.Pool(2) as pool:
            assert list(manager.list(pool.map(abs, [-1, -2]))) == [1, 2]
`
	onUbuntu(t, rig.Options{Tools: []string{"python3"}, Files: files{"pool.py": script}}, func(_ *testing.T, w *rig.World) {
		passes(w, "echo > other", "other", "--check", "python3 pool.py")
	})
}
