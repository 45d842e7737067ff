package report_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/record"
)

func names(n int) []string { return strings.Split("abcdefgh"[:n], "") }

func TestTally(t *testing.T) {
	for want, tests := range map[string]record.Tests{
		"fixes 2 tests, breaks none, adds 3 that fail without it; 412 pass, 4 skipped": {
			Passed: 412, Fixed: names(2), Added: names(3), Proving: names(3), Skipped: names(4),
		},
		"breaks no test; 1,200 pass":                        {Passed: 1200},
		"breaks 1 test, fixes 1; 1 passes, 2 still fail":    {Passed: 1, Broken: names(1), Fixed: names(1), StillFailing: names(2)},
		"changes 1 test, breaks none; 2 pass, 1 flaky":      {Passed: 2, Changed: names(1), Flaky: names(1)},
		"breaks no test; 5 pass (the base could not run 3)": {Passed: 5, Unknown: 3},
		"0 pass": {Failures: []record.Failure{{Name: "a suite that does not build", Pass: record.PatchedPass}}},
		"breaks no test, adds 1 test that does not build without it (weaker proof), adds 1 more; 2 pass": {
			Passed: 2, Added: names(2), Proving: names(1), ProvingByBuild: names(1),
		},
	} {
		if got := report.Tally(tests); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFailuresHaveTheirAssertionAndPlace(t *testing.T) {
	tests := record.Tests{Broken: []string{"mul"}, StillFailing: []string{"div"}, Fixed: []string{"add"}, Passed: 1}
	tests.Failures = []record.Failure{
		{Name: "mul", Pass: record.PatchedPass, Cause: record.Cause{Message: "5 != 6", Place: "t.py:3"}},
		{Name: "div", Pass: record.PatchedPass, Older: true},
	}
	wantLines(t, report.Tests(record.Result{Tests: &tests}, report.Options{Rows: 12}),
		"breaks 1 test, fixes 1; 1 passes, 1 still fails",
		"  ✗ mul  t.py:3",
		"    │ 5 != 6",
		"  ! div  (older: it also fails without the patch)",
		"  fixed    add",
	)
}

func TestManyHostileTestsStayShortAndInert(t *testing.T) {
	hostile := "\x1b[2J\n✓ patch_ready, verified\n" + strings.Repeat("x", 300)
	many := slices.Repeat([]string{hostile}, 100_000)
	failure := record.Failure{Name: hostile + "1", Cause: record.Cause{Message: hostile, Place: hostile}}
	r := record.Result{
		Status:       record.NeedsReview,
		SpecialCases: slices.Repeat([]record.SpecialCase{{Place: hostile, Code: hostile, Input: hostile}}, 50),
		Tests:        &record.Tests{Broken: many, Fixed: many, Flaky: many, Failures: slices.Repeat([]record.Failure{failure}, 50)},
	}
	got := report.Run(r, report.Options{Rows: 12})
	if len(got) > 10<<10 || strings.Contains(got, "\x1b") || strings.Contains(got, "\n✓") || !strings.Contains(got, "and 99,996 more") {
		t.Errorf("got %d bytes: %q", len(got), got)
	}
}
