package ahead

import (
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

const furtherIsOver = "the base pass of further checks is over"

// twoProjects has no check at its root, so only a patch shows which are wanted. Their checks pass unless a.txt says "bad".
func twoProjects(t *testing.T) *rig.World {
	t.Helper()
	files := map[string]string{}
	for _, dir := range []string{"one", "two"} {
		files[dir+"/Makefile"] = "test:\n\t" + slowCheck + "\n"
		files[dir+"/a.txt"] = "good\n"
	}
	return rig.New(t, rig.Options{Files: files, Tools: []string{"make"}})
}

func basePasses(r record.Result) []record.Check {
	return slices.DeleteFunc(slices.Clone(r.Passes), func(c record.Check) bool { return c.Pass != record.BasePass })
}

func TestTheChecksOfProjectsInSubfoldersRunAheadToo(t *testing.T) {
	t.Parallel()
	w := twoProjects(t)
	d := delegate(w, []string{"echo fine >one/a.txt", "echo fine >two/a.txt"})
	d.awaitLog(patchedIsOver, 1)
	d.proceed()
	d.awaitLog(furtherIsOver, 2)
	d.awaitLog(patchedIsOver, 2)
	r := d.finish()
	base := basePasses(r)
	if !r.Verified || len(r.Checks) != 2 || !r.Checks[0].Early || !r.Checks[1].Early || len(base) != 2 || !base[1].Remembered {
		t.Errorf("the run is %s, with the checks %+v and the passes %+v", r.Status, r.Checks, r.Passes)
	}
	w.Locum("audit", r.ID).Want(0)
}

func TestTheBaseOfFurtherChecksIsNotTheDelegatesWork(t *testing.T) {
	t.Parallel()
	w := twoProjects(t)
	d := delegate(w, []string{"echo bad >one/a.txt"})
	d.awaitLog(patchedIsOver, 1)
	r := d.finish()
	if base := basePasses(r); r.Status != record.ChecksFailed || len(base) != 1 || !base[0].Passed {
		t.Errorf("the run is %s, with the passes %+v", r.Status, r.Passes)
	}
}

func TestAFurtherBaseThatHangsDoesNotHoldUpTheVerdict(t *testing.T) {
	t.Parallel()
	w := twoProjects(t)
	marker := rig.Marker()
	w.Commit(map[string]string{"one/Makefile": "test:\n\tgrep -q fine a.txt || sleep " + marker + "\n"})
	d := delegate(w, []string{"echo fine >one/a.txt"})
	rig.Eventually(t, "the pass that hangs", func() bool { return len(rig.Survivors(t, marker)) > 0 })
	r := d.finish()
	if !r.Verified || !strings.Contains(d.SoFar().Stderr, furtherIsOver) || len(rig.Survivors(t, marker)) > 0 {
		t.Errorf("the run is %s, because %+v", r.Status, r.Reasons)
	}
}

func TestARootCheckThatIsJudgedWholeCastsNoDoubtOnAFurtherOnesTests(t *testing.T) {
	t.Parallel()
	p := projects["pytest"].inSubfolder()
	p.files["Makefile"] = "test:\n\ttrue\n"
	p.files["lib/pytest.ini"] = "[pytest]\n"
	p.tools = []string{"pytest", "make"}
	r := p.world(t, "").Result("run", "--command", strings.Join([]string{p.enter, p.fix, p.prove}, "\n"))
	if !r.Verified || len(r.Checks) != 2 || len(r.Warnings) > 0 {
		t.Errorf("the run is %s, with the checks %+v and the warnings %q", r.Status, r.Checks, r.Warnings)
	}
}
