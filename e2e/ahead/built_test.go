package ahead

import (
	"os"
	"testing"
	"time"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/repo/workspace/fsys"
)

func TestAnIncludedBuildIsJudgedInTheWorkspaceOfItsPass(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.Commit(map[string]string{".gitignore": "dist\n", "package.json": "{}", "src/two.js": "2\n"})
	w.Write("dist/two.js", "2\n")
	// A dependency that was written in the last tick of the clock may still change unseen, so no second copy would count as the same.
	written, err := os.Stat(w.Path("dist/two.js"))
	if err != nil {
		t.Fatal(err)
	}
	rig.Eventually(t, "the clock to move on", func() bool { return time.Since(written.ModTime()) > 3*fsys.ClockLag })
	d := delegate(w, []string{"echo // fine >>src/two.js"}, "--include", "dist", "--check", "sleep 0.6; cp src/two.js dist")
	d.awaitLog(patchedIsOver, 1)
	if r := d.finish(); !r.Verified || !r.Checks[0].Early {
		t.Errorf("the run is %s for %+v, with the checks %+v", r.Status, r.Reasons, r.Checks)
	}
}
