// Package needs_test holds what happens when tests need a variable or a service of the user's, and how "locum init" supplies it.
package needs_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/op/setup"
	"github.com/locum/locum/internal/record"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	harmless = "echo '# Two.' >>x.py"
	breaking = "printf 'def two():\\n    return 3\\n' >x.py"
	password = "correct-horse"
	settings = ".config/locum/config.yaml"
)

// project has one test that always runs, and one that tests the code after some lines of Python.
func project(t *testing.T, env map[string]string, lines ...string) *rig.World {
	t.Helper()
	test := "import os, socket, unittest, urllib.parse\nfrom x import two\nclass T(unittest.TestCase):\n" +
		"    def test_always(self):\n        pass\n" +
		"    def test_two(self):\n        " + strings.Join(lines, "\n        ") + "\n        self.assertEqual(two(), 2)\n"
	return rig.New(t, rig.Options{Tools: []string{"python3"}, Env: env, Enforcer: "namespace", Files: map[string]string{
		"x.py": "def two():\n    return 2\n", "test_x.py": test, ".locum/config.yaml": "checks: python3 -m unittest\n",
	}})
}

// withDatabase has a test that silently does nothing unless it can connect to the server that DATABASE_URL names.
func withDatabase(t *testing.T) (w *rig.World, server string) {
	t.Helper()
	database := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(database.Close)
	server = strings.Replace(database.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
	return project(t, map[string]string{"DATABASE_URL": "postgres://me:" + password + "@" + server + "/db"},
		`url = os.environ.get("DATABASE_URL")`, `if not url: return`, `print(url)`,
		`with socket.socket() as s: refused = s.connect_ex(("127.0.0.1", urllib.parse.urlparse(url).port))`, `if refused: return`,
	), server
}

// want runs a shell line as the delegate, and ends the test unless the run has that status and exactly those reasons.
func want(w *rig.World, args []string, status record.Status, reasons ...record.ReasonKind) record.Result {
	w.T.Helper()
	out := w.Locum(append([]string{"run", "--json", "--command"}, args...)...)
	r := out.Result()
	var counted []record.ReasonKind
	for _, reason := range r.Reasons {
		if !reason.Waived {
			counted = append(counted, reason.Kind)
		}
	}
	if r.Status != status || !slices.Equal(counted, reasons) || r.Verified != (len(reasons) == 0) {
		w.T.Fatalf("want %s for %q: %s", status, reasons, out)
	}
	return r
}

func TestAVariableThatTestsReadArrivesAndCountsInWhatIsRemembered(t *testing.T) {
	t.Parallel()
	w := project(t, map[string]string{"RUN_ALL": "no", "SSH_AUTH_SOCK": "/agent", "UNREAD_ONE": "x"},
		`assert not os.getenv("SSH_AUTH_SOCK") and not os.getenv("UNREAD" + "_ONE")`, `if os.getenv("RUN_ALL") != "yes": self.skipTest("slow")`)
	want(w, []string{harmless}, record.PatchReady)
	w.Env["RUN_ALL"] = "yes"
	r := want(w, []string{breaking}, record.ChecksFailed, record.TestsBroke)
	if slices.ContainsFunc(r.Passes, func(c record.Check) bool { return c.Remembered }) {
		t.Errorf("a base pass with another value was used: %+v", r.Passes)
	}
}

func TestADatabaseOutOfReachIsNamedWithTheFlagThatSuppliesIt(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		w, server := withDatabase(t)
		w.Env["LOCUM_SANDBOX"] = enforcer
		r := want(w, []string{breaking}, record.PatchReady, record.HostWithheld)
		w.WantWarning(r, "--allow-host "+server)
		log, _ := os.ReadFile(r.Checks[0].Log)
		if !strings.Contains(string(log), "postgres://me:<redacted>@") || strings.Contains(string(log), password) {
			t.Errorf("the log: %s", log)
		}
		want(w, []string{breaking, "--allow-host", server}, record.ChecksFailed, record.TestsBroke)
	})
}

func TestACredentialIsWithheldUntilItIsSuppliedOrDismissed(t *testing.T) {
	t.Parallel()
	w := project(t, map[string]string{"SHOP_TOKEN": password}, `if not os.getenv("SHOP_TOKEN"): return`)
	w.WantWarning(want(w, []string{breaking}, record.PatchReady, record.VariableWithheld), "--env SHOP_TOKEN")
	want(w, []string{breaking, "--env", "SHOP_TOKEN"}, record.ChecksFailed, record.TestsBroke)
	w.Write(w.Home+"/"+settings, "checks: {without: [SHOP_TOKEN]}\n")
	w.WantWarning(want(w, []string{harmless}, record.PatchReady), "the tests ran without SHOP_TOKEN")
}

func TestTheFlagThatIsNamedForAnAPIKeySuppliesIt(t *testing.T) {
	t.Parallel()
	w := project(t, map[string]string{"SHOP_API_KEY": password}, `if not os.getenv("SHOP_API_KEY"): self.skipTest("no key")`)
	w.WantWarning(want(w, []string{harmless}, record.PatchReady, record.VariableWithheld), "--check-env SHOP_API_KEY")
	want(w, []string{`test -z "$SHOP_API_KEY" && ` + breaking, "--check-env", "SHOP_API_KEY"}, record.ChecksFailed, record.TestsBroke)
}

func TestAPatchCannotGetAVariableByNamingIt(t *testing.T) {
	t.Parallel()
	w := project(t, map[string]string{"MY_PLANS": "x"}, `pass`)
	want(w, []string{`echo '        assert not os.getenv("MY_PLANS")' >>test_x.py`}, record.PatchReady)
}

func TestAWholeCheckThatLacksACredentialIsNotRepaired(t *testing.T) {
	t.Parallel()
	w := project(t, map[string]string{"SHOP_TOKEN": password}, `pass`)
	r := want(w, []string{harmless, "--repair", "1", "--check", `test -n "$SHOP_TOKEN"`}, record.ChecksFailed, record.CheckLacked, record.VariableWithheld)
	if w.Exists(r.Bundle + "/attempts") {
		t.Error("the run was sent for repair")
	}
}

func TestInitSavesExactlyWhatTheChecksLacked(t *testing.T) {
	t.Parallel()
	w, server := withDatabase(t)
	file := w.Home + "/" + settings
	w.Write(file, "# Mine.\n")
	w.Locum("init").Want(1, "python3 -m unittest", "2 passed, 0 failed, 0 skipped", "allow_hosts: "+server, "Not ready")
	if w.Read(file) != "# Mine.\n" {
		t.Fatalf("settings were saved without consent: %s", w.Read(file))
	}
	var report setup.Report
	w.Locum("init", "--yes", "--json").Want(0).JSON(&report)
	if !report.Ready || !slices.Equal(report.Saved, []record.Need{{Kind: record.HostWithheld, Name: server}}) || !strings.HasPrefix(w.Read(file), "# Mine.\n") {
		t.Fatalf("%+v\n%s", report, w.Read(file))
	}
	want(w, []string{breaking}, record.ChecksFailed, record.TestsBroke)
}

func TestInitLeavesTheBasePassRemembered(t *testing.T) {
	t.Parallel()
	w := project(t, map[string]string{"RUN_ALL": "yes"}, `assert os.getenv("RUN_ALL")`)
	w.Locum("init").Want(0, "the tests got RUN_ALL", "Ready")
	r := want(w, []string{harmless}, record.PatchReady)
	if len(r.Passes) != 1 || !r.Passes[0].Remembered {
		t.Errorf("passes: %+v", r.Passes)
	}
}
