package rig_test

import (
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/locum/locum/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestScripts(t *testing.T) { testscript.Run(t, rig.Params("testdata", rig.Options{})) }

func TestOnlyTheLoopbackIsUp(t *testing.T) {
	if !rig.Isolated() {
		t.Skip("no network namespace here")
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, i := range interfaces {
		if up := i.Flags&net.FlagUp != 0; up != (i.Name == "lo") {
			t.Errorf("%s: up is %v", i.Name, up)
		}
	}
}

func TestWorldHoldsOnlyWhatWasAskedFor(t *testing.T) {
	t.Setenv("OUTSIDE_SECRET", "1")
	w := rig.New(t, rig.Options{Unprivileged: true, Files: map[string]string{"a/b.txt": "b\n"}})
	if got := w.Sh(`echo "$OUTSIDE_SECRET$(command -v go)$(git status --porcelain)$(git ls-files)"`); got != "a/b.txt" {
		t.Errorf("the world shows %q", got)
	}
	before := rig.Digest(t, w.Project)
	w.Sh(`test "$(id -u)" != 0; chmod +x a/b.txt; ln -s a link`)
	if got := before.Changes(rig.Digest(t, w.Project)); !slices.Equal(got, []string{"a/b.txt", "link"}) {
		t.Errorf("changes are %q", got)
	}
}

func TestCleanupLeavesNothing(t *testing.T) {
	t.Parallel()
	marker := rig.Marker()
	var w *rig.World
	t.Run("world", func(t *testing.T) {
		w = rig.New(t, rig.Options{})
		w.Sh("mkdir -p a/b; chmod 0 a; sleep " + marker + " >/dev/null 2>&1 &")
		rig.Eventually(t, "the sleeper", func() bool { return len(rig.Survivors(t, marker)) == 1 })
	})
	if left := rig.Survivors(t, marker); len(left) > 0 || w.Exists(w.Root) {
		t.Errorf("processes %v are left, or %s", left, w.Root)
	}
}

func TestGoStartsWarmInAConfinedCheck(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		w := rig.New(t, rig.Options{Enforcer: enforcer, Unprivileged: true, Tools: []string{"go"}, Files: map[string]string{
			"go.mod":    "module small\n\ngo 1.21\n",
			"a_test.go": "package small\n\nimport \"testing\"\n\nfunc TestA(*testing.T) {}\n",
		}})
		result := w.Result("run", "--command", "echo package small > a.go", "--check", "go test -x")
		if !result.Verified {
			t.Fatalf("not verified: %+v", result)
		}
		if log := w.Read(result.Checks[0].Log); !strings.Contains(log, " -p small ") || strings.Contains(log, " -p runtime ") {
			t.Errorf("want the project compiled, and not the standard library:\n%s", log)
		}
	})
}

func TestUnprivilegedUserReachesCargo(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Unprivileged: true, Tools: []string{"cargo"}})
	w.Sh("cargo init -q --vcs none --name small")
	w.Run("cargo", "run", "-q", "--offline").Want(0, "Hello, world!")
}

func TestTerminal(t *testing.T) {
	t.Parallel()
	term := rig.New(t, rig.Options{}).Terminal(`test -t 1 && read -r name && echo "hello, $name"`)
	term.Type("you")
	term.Press("Enter")
	term.WaitFor("hello, you")
}
