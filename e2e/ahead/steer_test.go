package ahead

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

func TestASteeredTurnIsCheckedAheadInTheWorkspaceOfAnEarlierPass(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	marker := rig.Marker()
	w.Commit(map[string]string{"hang": "sleep " + marker})
	step := "if grep -q enough; then echo fine 1<>a.txt; else echo hang 1<>a.txt; fi"
	d := delegate(w, []string{step}, "--check", "sleep 0.6; if grep -q hang a.txt; then sh hang; fi")
	rig.Eventually(t, "the pass that hangs", func() bool { return len(rig.Survivors(t, marker)) > 0 })
	// No other workspace can be made from here on.
	w.Write("a.txt", "the user's\n")
	w.Locum("steer", "last", "enough").Want(0)
	d.awaitLog(patchedIsOver, 2)
	if r := d.finish(); !r.Verified || !r.Checks[0].Early || strings.Contains(d.SoFar().Stderr, overrun) {
		t.Errorf("the run is %s, with the checks %+v, after:\n%s", r.Status, r.Checks, d.SoFar().Stderr)
	}
}
