package check

import (
	"strings"
	"testing"
)

func TestAChangeInAGoModuleThatThePatchAdds(t *testing.T) {
	t.Parallel()
	base := tree{"go.mod": ""}
	pl := plan(t, base, ".", Given{})
	got := strings.Join(pl.BlindSpots(delegate(t, pl, base, tree{"tool/go.mod": "x", "tool/main.go": "x", "b.go": "x"})), "\n")
	if want := "the patch changes files that the detected check may not reach: tool/go.mod, tool/main.go"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAChangeOutsideTheChecksFolder(t *testing.T) {
	t.Parallel()
	base := tree{"web/package.json": nodeTest}
	pl := plan(t, base, "web", Given{})
	if got := pl.BlindSpots(delegate(t, pl, base, tree{"web/a.js": "x", "webapi/a.py": "x"})); len(got) != 1 || !strings.HasSuffix(got[0], "reach: webapi/a.py") {
		t.Errorf("got %q", got)
	}
}
