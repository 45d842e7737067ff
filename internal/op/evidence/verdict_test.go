package evidence

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/locum/locum/internal/record"
)

func TestForgedVerdicts(t *testing.T) {
	bundle := t.TempDir()
	log := filepath.Join(bundle, "check.log")
	if err := os.WriteFile(log, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		forge func(*record.Result)
		sound bool
	}{
		"a waived older failure": {func(*record.Result) {}, true},
		"no waiver":              {forge: func(r *record.Result) { r.Reasons = nil }},
		"the base passed":        {forge: func(r *record.Result) { r.Passes[0].Passed = true }},
		"a broken test":          {forge: func(r *record.Result) { r.Tests.Broken = []string{"new"} }},
		"a changed test":         {forge: func(r *record.Result) { r.Tests.Changed = []string{"new"} }},
		"no per-test results":    {forge: func(r *record.Result) { r.Checks[0].Runners = nil }},
		"a pass has no log":      {forge: func(r *record.Result) { r.Passes[0].Log += ".gone" }},
		"the user's own tests failed": {forge: func(r *record.Result) {
			r.Checks[0].Passed = true
			r.Passes[0].Pass = record.OriginalPass
		}},
	} {
		r := record.Result{
			Status: record.PatchReady, Verified: true, Bundle: bundle, ChangedPaths: []string{"a"},
			Checks:  []record.Check{{Log: log, Runners: []string{"pytest"}}},
			Passes:  []record.Check{{Log: log, Pass: record.BasePass}},
			Tests:   &record.Tests{StillFailing: []string{"old"}},
			Reasons: []record.Reason{{Kind: record.StillFailing, Names: []string{"old"}, Waived: true}},
		}
		c.forge(&r)
		a := &Audit{Bundle: bundle, Passed: true}
		a.auditVerdict(record.Request{}, r)
		if a.Passed != c.sound {
			t.Errorf("%s: passed is %v, with the problems %q", name, a.Passed, a.Problems)
		}
	}
}
