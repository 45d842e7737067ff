package verdict

import (
	"testing"

	"github.com/locum/locum/internal/record"
)

func TestStillHolds(t *testing.T) {
	t.Parallel()
	first := record.Result{Passes: []record.Check{
		{Command: "lint", Pass: record.BasePass, Passed: true},
		{Command: "test", Pass: record.BasePass},
	}}
	failed := func(checks ...record.Check) record.Result {
		return record.Result{Status: record.ChecksFailed, Checks: checks}
	}
	usersOwn := record.Check{Command: "lint", FailsOnBase: true}
	withBrokenTest := failed(usersOwn)
	withBrokenTest.Tests = &record.Tests{Broken: []string{"TestMine"}}
	for name, c := range map[string]struct {
		again record.Result
		want  bool
	}{
		"it passes":                            {record.Result{Status: record.PatchReady}, true},
		"only older tests fail":                {record.Result{Status: record.NoRegressions}, true},
		"the user has broken a check":          {failed(usersOwn), true},
		"the patch breaks a check":             {failed(record.Check{Command: "lint"}), false},
		"the check failed on the first base":   {failed(record.Check{Command: "test", FailsOnBase: true}), false},
		"one failure of two is the user's":     {failed(usersOwn, record.Check{Command: "test"}), false},
		"a test breaks beside the user's":      {withBrokenTest, false},
		"tests vanish, and every check passes": {failed(record.Check{Command: "lint", Passed: true}), false},
		"the check was cancelled":              {record.Result{Status: record.Cancelled}, false},
	} {
		if got := StillHolds(first, c.again); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
