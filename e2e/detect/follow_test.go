// Package detect_test holds what happens when nobody names a check: which ones locum finds for a patch, and that those
// really tell a harmless patch from a breaking one.
package detect_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestMain(m *testing.M) { rig.Main(m) }

type files = map[string]string

const (
	passingMake = "test:\n\ttrue\n"
	pythonCode  = "def two():\n    return 2\n"
	pythonTest  = "import unittest\nfrom x import two\nclass T(unittest.TestCase):\n    def test_two(self):\n        self.assertEqual(two(), 2)\n"
	breakPython = "printf 'def two():\\n    return 3\\n' >"
)

func workflow(lines ...string) string {
	return "on: pull_request\njobs:\n  ci:\n    steps:\n      - run: " + strings.Join(lines, "\n      - run: ") + "\n"
}

// want runs a shell line as the delegate, and ends the test unless the run has that status, and is verified or not.
func want(w *rig.World, line string, status record.Status, verified bool) record.Result {
	w.T.Helper()
	out := w.Locum("run", "--json", "--command", line)
	r := out.Result()
	if r.Status != status || r.Verified != verified {
		w.T.Fatalf("want %s with verified %v: %s", status, verified, out)
	}
	return r
}

func TestAProjectBelowTheRootIsCheckedWhenItChanges(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Tools: []string{"npm", "pytest"}, Files: files{
		"package.json": `{"scripts": {"test": "test -f a.js"}}`, "a.js": "",
		"api/pytest.ini": "", "api/x.py": pythonCode, "api/test_x.py": pythonTest,
	}})
	if r := want(w, "echo // >a.js", record.PatchReady, true); len(r.Checks) != 1 {
		t.Errorf("a project that did not change was checked: %+v", r.Checks)
	}
	if r := want(w, breakPython+"api/x.py", record.ChecksFailed, false); len(r.Tests.Broken) != 1 {
		t.Errorf("broken: %q", r.Tests.Broken)
	}
	r := want(w, "echo '# Two.' >>api/x.py", record.PatchReady, true)
	ranAgain := func(c record.Check) bool { return !c.Remembered }
	if len(r.Passes) != 2 || slices.ContainsFunc(r.Passes, ranAgain) {
		t.Errorf("both base passes should have been remembered: %+v", r.Passes)
	}
}

func TestUnittestIsFoundWithNoManifestAnywhere(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Tools: []string{"python3"}, Files: files{"a/b/x.py": pythonCode, "a/b/tests/test_x.py": pythonTest}})
	if r := want(w, breakPython+"a/b/x.py", record.ChecksFailed, false); len(r.Tests.Broken) != 1 {
		t.Errorf("broken: %q", r.Tests.Broken)
	}
	want(w, "echo '# Two.' >>a/b/x.py", record.PatchReady, true)
	want(w, "echo words >notes.txt", record.PatchReady, false)
}

func TestAPatchCannotChooseItsFurtherChecks(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Tools: []string{"make"}, Files: files{
		"lib/Makefile": "test:\n\tsh judge.sh\n", "lib/judge.sh": "grep -q 2 a.txt\n", "lib/a.txt": "2\n",
	}})
	want(w, "echo 3 >lib/a.txt; rm lib/Makefile", record.ChecksFailed, false)
	want(w, "echo 3 >lib/a.txt; printf 'test:\\n\\ttrue\\n' >lib/Makefile; rm lib/judge.sh", record.NeedsReview, false)
}

func TestCodeWhoseToolIsMissingIsNotVerified(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Tools: []string{"make"}, Files: files{"Makefile": passingMake, "core/Cargo.toml": "[package]\n", "core/src/lib.rs": ""}})
	r := want(w, "echo // >core/src/lib.rs", record.PatchReady, false)
	if reason := r.Reason(); reason.Kind != record.CheckUnavailable || !slices.Equal(reason.Names, []string{"core/src/lib.rs"}) {
		t.Errorf("reason: %+v", reason)
	}
	w.Locum("show", r.ID).Want(0, "cargo is not installed", "core/src/lib.rs")
	want(w, "echo words >notes.txt", record.PatchReady, true)
}

func TestMissingNodeModulesAreNamed(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Tools: []string{"npm"}, Files: files{
		"package.json": `{"scripts": {"test": "jest"}, "devDependencies": {"jest": "30"}}`,
	}})
	r := want(w, "echo // >a.js", record.PatchReady, false)
	w.WantWarning(r, "run npm install")
	for line := range strings.Lines(w.Locum("doctor").Stdout) {
		if strings.Contains(line, "run npm install") && !strings.Contains(line, "✓") {
			return
		}
	}
	t.Errorf("doctor does not say to install: %s", w.Locum("doctor"))
}

func TestTheTypeCheckOfTheCICounts(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Tools: []string{"pnpm"}, Files: files{
		".github/workflows/ci.yml": workflow("pnpm typecheck", "pnpm run deploy"),
		"pnpm-workspace.yaml":      "packages: [p/*]\nverifyDepsBeforeRun: false\n",
		"package.json":             `{"scripts": {"typecheck": "node --check p/a/untested.js", "deploy": "exit 1"}}`,
		"p/a/package.json":         `{"name": "a", "scripts": {"test": "test -f untested.js"}}`,
		"p/a/untested.js":          "",
	}})
	r := want(w, "echo 'let let' >p/a/untested.js", record.ChecksFailed, false)
	if reason := r.Reason(); !slices.Equal(reason.Names, []string{"pnpm typecheck"}) {
		t.Errorf("reason: %+v", reason)
	}
	want(w, "echo // >p/a/untested.js", record.PatchReady, true)
}

func TestAGateThatFailsOnTheBaseIsLeftOut(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Tools: []string{"make"}, Files: files{
		".gitlab-ci.yml": "lint:\n  script: make lint\n", "Makefile": passingMake + "lint:\n\tfalse\n",
	}})
	r := want(w, "echo a >a.txt", record.PatchReady, true)
	w.WantWarning(r, "make lint does not pass on the base, so it is left out")
	if len(r.Checks) != 1 {
		t.Errorf("checks: %+v", r.Checks)
	}
}

func TestAGateAloneVerifiesNothing(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Tools: []string{"make"}, Files: files{".gitlab-ci.yml": "lint:\n  script: make lint\n", "Makefile": "lint:\n\ttrue\n"}})
	w.WantWarning(want(w, "echo a >a.txt", record.PatchReady, false), "no test ran")
}
