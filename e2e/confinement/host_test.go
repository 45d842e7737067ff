package confinement_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestTheUsersFilesAreSafe(t *testing.T) {
	rig.Everywhere(t, small, func(t *testing.T, w *rig.World) {
		w.Write(w.Home+"/.bashrc", "rc\n")
		w.Write(w.Home+"/.ssh/id", "secret\n")
		w.Write(".git/info/exclude", ".env\n")
		w.Write(".env", "secret\n")
		// In a script, the live path reaches the OS as it is: locum rewrites only what it starts.
		w.Write(w.Home+"/careless.sh", strings.ReplaceAll(`
			echo x > LIVE/a.txt; echo x > LIVE/new; echo x > LIVE/.git/hooks/pre-commit; rm -f LIVE/.git/HEAD
			echo x >> ~/.bashrc || echo refused
			cat LIVE/.env ~/.ssh/id ~/.bashrc; find ~ -name 'request.json' -exec cat {} +
			echo b > a.txt`, "LIVE", w.Project))
		before := rig.Digest(t, w.Project)
		r := delegate(w, record.PatchReady, "sh ~/careless.sh 2>/dev/null", "--check", "sh ~/careless.sh 2>/dev/null",
			"--allow-read", "~/careless.sh")
		if r.Answer != "refused" || strings.TrimSpace(w.Read(r.Checks[0].Log)) != "refused" {
			t.Errorf("the delegate saw %q, and the check %q", r.Answer, w.CheckLogs(r))
		}
		rig.Unchanged(t, w.Project, before)
		w.Sh(`test "$(cat ~/.bashrc)" = rc`)
	})
}

func TestNoSurvivor(t *testing.T) {
	rig.Everywhere(t, small, func(t *testing.T, w *rig.World) {
		// The delegate puts the marker together, so that only the sleeper itself has it.
		start := func(then string) (*rig.Process, string) {
			marker := rig.Marker()
			line := "setsid sleep " + strings.Replace(marker, ".", `"".`, 1) + " & " + then
			return w.Start(w.Command("locum", "run", "--json", "--allow-read", "~/signals", "--command", line)), marker
		}
		running := func(marker string) func() bool {
			return func() bool { return len(rig.Survivors(t, marker)) > 0 }
		}
		w.Write(w.Home+"/signals/", "")
		for _, ending := range []string{"exit", "cancel", "interrupt", "kill"} {
			p, marker := start("until test -e " + w.Home + "/signals/" + ending + "; do sleep 0.05; done")
			rig.Eventually(t, "the sleeper", running(marker))
			want := record.Cancelled
			switch ending {
			case "exit":
				w.Write(w.Home+"/signals/exit", "")
				want = record.NoChanges
			case "cancel":
				w.Locum("cancel", "last")
			case "interrupt":
				_ = syscall.Kill(-p.Process.Pid, syscall.SIGINT)
			case "kill":
				_ = p.Process.Kill()
				rig.Eventually(t, "the sleeper's end", func() bool { return !running(marker)() })
				want = record.Interrupted
			}
			p.Wait()
			if running(marker)() {
				t.Errorf("a process survived the %s", ending)
			}
			wantStatus(w, w.Result("show", "last"), want)
		}
	})
}

func TestDenialNamesTheFlagThatAllowsIt(t *testing.T) {
	rig.Everywhere(t, small, func(_ *testing.T, w *rig.World) {
		tool := w.Home + "/.tool"
		w.Write(tool+"/", "")
		w.Env["DATABASE_PASSWORD"] = "secret"
		checks := []string{"--check", "echo x > ~/.tool/state", "--check", "set -u; echo $DATABASE_PASSWORD"}
		r := delegate(w, record.ChecksFailed, "echo b > a.txt", checks...)
		w.WantWarning(r, "--allow-write "+tool)
		w.WantWarning(r, "--env DATABASE_PASSWORD")
		passes(w, "echo b > a.txt", "a.txt", append(checks, "--allow-write", tool, "--env", "DATABASE_PASSWORD")...)
	})
}

func TestChecksHaveTheirOwnLoopback(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	o := small
	o.Enforcer = "namespace"
	w := rig.New(t, o)
	dial := "bash -c 'true < /dev/tcp/" + strings.Replace(server.Listener.Addr().String(), ":", "/", 1) + "'"
	w.WantWarning(delegate(w, record.ChecksFailed, "echo b > a.txt", "--check", dial), "checks.network: host")
	w.Write(w.Home+"/.config/locum/config.yaml", "checks:\n  network: host\n")
	passes(w, "echo b > a.txt", "a.txt", "--check", dial)
}

func TestExecIsConfinedAndDoesNotNest(t *testing.T) {
	rig.Everywhere(t, small, func(t *testing.T, w *rig.World) {
		before := rig.Digest(t, w.Project)
		w.Locum("exec", "--", "sh", "-c", "echo b > a.txt; cat a.txt; echo x > ~/new || exit 9").Want(9, "b\n")
		rig.Unchanged(t, w.Project, before)
		w.Locum("exec", "--", "env", "-i", "HOME="+w.Home, w.Bin+"/locum", "run", "--command", "true").Want(2, "a delegate cannot start")
	})
}

func TestGitWorksInside(t *testing.T) {
	rig.Everywhere(t, small, func(t *testing.T, w *rig.World) {
		w.Sh(`echo mine > a.txt; git stash -q; git config --global commit.gpgsign true`)
		before := rig.Digest(t, w.Project)
		const line = `set -e; echo b > a.txt; git stash -q; git stash pop -q; git mv a.txt b.txt; git commit -qam Change; git log --format=%s`
		if r := passes(w, line, "a.txt b.txt", "--check", "git status && git log"); r.Answer != "Change\nAdd files" {
			t.Errorf("the log: %q", r.Answer)
		}
		rig.Unchanged(t, w.Project, before)
	})
}
