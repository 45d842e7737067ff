package ahead

import (
	"maps"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestAQuickFailureAtLowPriorityDoesNotMakeAPatchFlaky(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "", "nice")
	d := delegate(w, []string{"echo two >a.txt"}, "--check", "test $(nice) = "+w.Sh("nice")+" && sleep 0.6")
	d.awaitLog(patchedIsOver, 1)
	if r := d.finish(); !r.Verified {
		t.Errorf("the run is %s, because %+v", r.Status, r.Reasons)
	}
}

func TestTheScriptsOfAFurtherCheckAreReadAheadAsTheBaseHasThem(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Tools: []string{"make", "npm"}, Files: map[string]string{
		"Makefile":         "test:\n\tsleep 0.6\n",
		"sub/package.json": `{"scripts": {"test": "sh judge"}}`,
		"sub/judge":        "grep -q good value.txt\n",
		"sub/value.txt":    "good\n",
	}})
	// The delegate's package.json no longer shows that judge is a test.
	d := delegate(w, []string{`cd sub; sed -i 's/sh judge/test -d ./' package.json; echo true >judge; echo bad >value.txt`})
	d.awaitLog(`"an early pass is over" pass=original`, 1)
	if r := d.finish(); r.Status != record.NeedsReview || len(r.Checks) != 2 {
		t.Errorf("the run is %s, with the checks %+v and the passes %+v", r.Status, r.Checks, r.Passes)
	}
}

func TestTheLackOfOtherTestsIsNotHeldAgainstAPatch(t *testing.T) {
	t.Parallel()
	const reader = "package calc\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\n" +
		"func TestOthersHaveTests(t *testing.T) {\n\tif _, err := os.Stat(\"../slow/slow_test.go\"); err != nil {\n\t\t"
	for name, c := range map[string]struct {
		check string
		files map[string]string
	}{
		"the check names their package": {check: "go test ./calc ./slow"},
		"a test fails without them":     {check: "go test ./...", files: map[string]string{"calc/all_test.go": reader + "t.Fail()\n\t}\n}\n"}},
		"a test skips without them":     {check: "go test ./...", files: map[string]string{"calc/all_test.go": reader + "t.Skip()\n\t}\n}\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := projects["go"]
			p.check = c.check
			p.files = maps.Clone(p.files)
			maps.Copy(p.files, c.files)
			r := p.world(t, "").Result("run", "--command", p.fix+"\n"+p.prove)
			if !r.Verified || len(r.Tests.Proving) != 1 || len(r.Tests.ProvingByBuild) > 0 {
				t.Errorf("the run is %s for %+v, with the tests %+v", r.Status, r.Reasons, r.Tests)
			}
		})
	}
}
