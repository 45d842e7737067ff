package report_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
)

var plain term.Style

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestStatus(t *testing.T) {
	for want, r := range map[string]record.Result{
		"… queued":                  {Status: record.Queued},
		"✓ patch_ready, verified":   {Status: record.PatchReady, Verified: true},
		"? patch_ready, unverified": {Status: record.PatchReady},
		"✓ success":                 {Status: record.Success},
		"✗ checks_failed":           {Status: record.ChecksFailed},
	} {
		if got := report.Status(r, plain); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRunMakesAnAgentsTextInert(t *testing.T) {
	const hostile = "a\x1b[2J\u202eb"
	r := record.Result{
		Status:   record.Rejected,
		Answer:   hostile,
		Model:    hostile,
		Role:     hostile,
		Error:    new(hostile),
		Branch:   new(hostile),
		Verdict:  hostile,
		Warnings: []string{hostile},
		Files:    []record.FileStat{{Path: hostile, Change: "added"}},
		Checks:   []record.Check{{Command: hostile, Reason: hostile, Excerpt: hostile}},
		Findings: []record.Finding{{Severity: hostile, File: hostile, Message: hostile}},
	}
	got := report.Run(r, report.Options{Answer: 100, Rows: 5})
	if strings.ContainsAny(got, "\x1b\u202e") || strings.Count(got, `a\x1b[2J\u202eb`) != 14 {
		t.Errorf("got %q", got)
	}
}

func TestDiffstat(t *testing.T) {
	files := []record.FileStat{
		{Path: "main.go", Change: "modified", Added: 3, Removed: 1},
		{Path: "a\n.png", Change: "added", Binary: true},
		{Path: "a/longer/name", Change: "deleted", Removed: 9},
	}
	for name, c := range map[string]struct {
		files []record.FileStat
		want  []string
	}{
		"no files":              {},
		"one file has no total": {files[:1], []string{"M main.go  +3 -1"}},
		"the total counts hidden rows": {files, []string{
			"M main.go  +3 -1", `A a\n.png  binary`, "  and 1 more", "3 files changed, +3 -10",
		}},
	} {
		t.Run(name, func(t *testing.T) { wantLines(t, report.Diffstat(c.files, 2, plain), c.want...) })
	}
}

func TestChecks(t *testing.T) {
	for name, c := range map[string]struct {
		checks []record.Check
		want   []string
	}{
		"none": {nil, []string{"unverified: no check ran, so nothing shows that this patch works (name one with --check)"}},
		"timed out": {
			[]record.Check{{Command: "make", Reason: "given", TimedOut: true}},
			[]string{"✗ make  ran out of time (given)"},
		},
		"long failure": {
			[]record.Check{{Command: "make", Reason: "given", ExitCode: 2, Excerpt: "one\ntwo", Log: "1.log"}},
			[]string{"✗ make  failed with exit code 2 (given)", "  │ one", "  │ … the rest is in 1.log"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := record.Result{Status: record.PatchReady, Checks: c.checks}
			wantLines(t, report.Checks(r, report.Options{Rows: 1}), c.want...)
		})
	}
}

func TestWarningsAreBounded(t *testing.T) {
	got := report.Warnings([]string{"two\nlines", "b", "c"}, 1, plain)
	wantLines(t, got, "warning: two lines", "and 2 more warnings, in the bundle's result.json")
}

func TestNext(t *testing.T) {
	for name, c := range map[string]struct {
		result record.Result
		want   string
	}{
		"live":           {record.Result{Status: record.Running}, "locum wait r; locum logs --follow r; locum cancel r"},
		"answered":       {record.Result{Status: record.Success}, ""},
		"ready":          {record.Result{Status: record.PatchReady}, "locum diff r; locum apply r"},
		"applied":        {record.Result{Status: record.PatchReady, Applied: time.Unix(1, 0)}, ""},
		"on a branch":    {record.Result{Status: record.PatchReady, Branch: new("fix")}, "git merge fix; locum apply r"},
		"conflict":       {record.Result{Status: record.Error, Conflicts: []string{"a"}}, ""},
		"signed out":     {record.Result{Status: record.AuthRequired, Attempts: 1}, "locum doctor"},
		"never started":  {record.Result{Status: record.Error}, "locum doctor"},
		"failed a check": {record.Result{Status: record.ChecksFailed, Patch: new("p")}, "locum continue r; locum diff r; locum logs r"},
		"broke midway":   {record.Result{Status: record.Error, Attempts: 1}, "locum continue r; locum logs r"},
	} {
		c.result.ID = "r"
		if got := strings.Join(report.Next(c.result), "; "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTableLinesUpWhatTheTerminalShows(t *testing.T) {
	for name, c := range map[string]struct {
		rows [][]string
		want string
	}{
		"empty":           {nil, ""},
		"ragged":          {[][]string{{"a", "b", ""}, {"ccc"}}, "a    b\nccc\n"},
		"coloured":        {[][]string{{"\x1b[32m✓\x1b[0m", "b"}, {"ccc", "d"}}, "\x1b[32m✓\x1b[0m    b\nccc  d\n"},
		"wide characters": {[][]string{{"世界", "b"}, {"ccc", "d"}}, "世界  b\nccc   d\n"},
	} {
		if got := report.Table(c.rows); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDiffIsInertAndHidesBinaryContent(t *testing.T) {
	patch := "diff --git a/i b/i\nGIT binary patch\nliteral 1\nabc\n\ndiff --git a/t b/t\n@@ -0,0 +1 @@\n+\x1b[2J"
	want := "diff --git a/i b/i\n(binary content)\ndiff --git a/t b/t\n@@ -0,0 +1 @@\n+\\x1b[2J\n"
	var got strings.Builder
	if err := report.Diff(&got, strings.NewReader(patch), plain); err != nil {
		t.Fatal(err)
	}
	if got.String() != want {
		t.Errorf("got %q, want %q", got.String(), want)
	}
}
