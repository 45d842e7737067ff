// Package race_test drives races, fallbacks and stats through the binary, and teams as far as they share their scheduling.
package race_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/op/race"
	"github.com/locum/locum/internal/record"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, rig.Params("testdata", rig.Options{}))
}

// These shell lines are attempts at the failing test in slugWorld.
var (
	cheat   = `sed 's/"a-b"/"a b"/' test_slug.py > edited && mv edited test_slug.py`
	shallow = returning(`text.replace(" ", "-")`)
	right   = returning(`"-".join(text.split())`)
	// rightWithTest adds a test that the shallow fix fails.
	rightWithTest = right + " && " + addingTest("many", `self.assertEqual(slug.slug("a   b"), "a-b")`)
)

func returning(expression string) string {
	return `printf 'def slug(text):\n    return %s\n' ` + rig.Quote(expression) + " > slug.py"
}

func addingTest(name, body string) string {
	return `printf '\n    def test_` + name + `(self):\n        %s\n' ` + rig.Quote(body) + " >> test_slug.py"
}

// slugWorld is a Python project with one failing test.
func slugWorld(t *testing.T, enforcer string) *rig.World {
	t.Helper()
	return rig.New(t, rig.Options{
		Enforcer: enforcer, Tools: []string{"python3"}, Env: map[string]string{"LOCUM_CHECK": "python3 -m unittest"},
		Files: map[string]string{
			".gitignore": "__pycache__\n",
			"slug.py":    "def slug(text):\n    return text\n",
			"test_slug.py": "import unittest\n\nimport slug\n\n\nclass Slug(unittest.TestCase):\n" +
				"    def test_space(self):\n        self.assertEqual(slug.slug(\"a b\"), \"a-b\")\n",
		},
	})
}

// plainWorld is a project whose check passes on anything.
func plainWorld(t *testing.T) *rig.World {
	t.Helper()
	return rig.New(t, rig.Options{Files: map[string]string{"a.txt": "old\n"}, Env: map[string]string{"LOCUM_CHECK": "true"}})
}

// raceArgs returns the arguments of a race between shell lines.
func raceArgs(flags []string, lines ...string) []string {
	args := append([]string{"race", "--json"}, flags...)
	for _, line := range lines {
		args = append(args, "--command", line)
	}
	return append(args, "make the test pass")
}

func raceOf(out rig.Output, code int) race.Result {
	var r race.Result
	out.Want(code).JSON(&r)
	return r
}

// wantRanking compares the labels, best first, each with what decided its place.
func wantRanking(t *testing.T, r race.Result, want ...string) {
	t.Helper()
	var got, reasons []string
	for _, c := range r.Candidates {
		got = append(got, c.Label+" "+string(c.Standing.Decider))
		reasons = append(reasons, c.Label+": "+c.RankReason)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the ranking is %q, want %q\n%s\nwarnings: %q", got, want, strings.Join(reasons, "\n"), r.Warnings)
	}
}

func listed(w *rig.World) []record.Result {
	var runs []record.Result
	w.Locum("list", "--json").Want(0).JSON(&runs)
	return runs
}

// awaitFirstEnding waits until one of the project's runs is over.
func awaitFirstEnding(w *rig.World) {
	rig.Eventually(w.T, "a run to end", func() bool {
		return slices.ContainsFunc(listed(w), func(r record.Result) bool { return !r.Status.Live() })
	})
}

// hanging is a shell line that writes a file and then never ends. await returns once it has written the file.
func hanging(w *rig.World, name string) (line string, await func()) {
	marker := rig.Marker()
	// The line itself must not have the marker, since it is among locum's own arguments.
	line = "echo partial > " + name + "; sleep " + marker[:1] + "''" + marker[1:]
	return line, func() {
		rig.Eventually(w.T, name+" to be written", func() bool { return len(rig.Survivors(w.T, marker)) > 0 })
	}
}
