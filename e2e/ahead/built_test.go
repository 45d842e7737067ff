package ahead

import "testing"

func TestAnIncludedBuildIsJudgedInTheWorkspaceOfItsPass(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.Commit(map[string]string{".gitignore": "dist\n", "package.json": "{}", "src/two.js": "2\n"})
	w.Write("dist/two.js", "2\n")
	d := delegate(w, []string{"echo // fine >>src/two.js"}, "--include", "dist", "--check", "sleep 0.6; cp src/two.js dist")
	d.awaitLog(patchedIsOver, 1)
	if r := d.finish(); !r.Verified || !r.Checks[0].Early {
		t.Errorf("the run is %s for %+v, with the checks %+v", r.Status, r.Reasons, r.Checks)
	}
}
