package cli_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestATimeLimitKeepsThePartialPatch(t *testing.T) {
	t.Parallel()
	const edit = "echo x >a.txt; echo edited; "
	for flag, c := range map[string]struct {
		line   string
		status record.Status
	}{
		"--timeout": {edit + "while echo busy; do sleep 0.1; done", record.Timeout},
		"--silence": {`trap "exit 0" TERM; ` + edit + "sleep 999", record.NoOutput},
	} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{Files: map[string]string{"a.txt": "one\n"}})
			var r record.Result
			rig.WithTimeLimit(t, func(limit string) bool {
				r = w.Locum("run", "--json", flag, limit, "--command", c.line).Want(1).Result()
				return strings.Contains(w.Printed(r), "edited")
			})
			if r.Status != c.status || !slices.Equal(r.ChangedPaths, []string{"a.txt"}) {
				t.Errorf("the run is %s, with the changes %q", r.Status, r.ChangedPaths)
			}
		})
	}
}

func TestTheTimeoutBoundsACheckToo(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: map[string]string{"a.txt": "one\n"}})
	var r record.Result
	rig.WithTimeLimit(t, func(limit string) bool {
		r = w.Locum("run", "--json", "--timeout", limit, "--command", "echo x >a.txt", "--check", "sleep 999").Want(1).Result()
		return r.Status != record.Timeout
	})
	if r.Status != record.ChecksFailed || !r.Checks[0].TimedOut {
		t.Errorf("the run is %s, with the checks %+v", r.Status, r.Checks)
	}
	w.Locum("show", r.ID).Want(0, "ran out of time")
}
