package report_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/record"
)

// runSaying returns a run in which every name and message is words, and every list is that many long.
func runSaying(t *testing.T, words string, many int) record.Result {
	t.Helper()
	list := slices.Repeat([]string{words}, many)
	diff := filepath.Join(t.TempDir(), "tests.diff")
	if err := os.WriteFile(diff, []byte(strings.Join(list, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	failure := record.Failure{Name: words, Cause: record.Cause{Message: words, Place: words}}
	return record.Result{
		Status: record.ChecksFailed, Error: &words, Warnings: list, TestEdits: list, TestDiff: diff,
		Checks: slices.Repeat([]record.Check{{Command: words, Excerpt: words}}, many),
		Tests: &record.Tests{
			Fixed: list, StillFailing: list, Broken: list, Changed: list, Added: list, Flaky: list, Proving: list, ProvingByBuild: list,
			Failures: slices.Repeat([]record.Failure{failure}, many),
		},
	}
}

// outsideFences returns the lines that Markdown would read as markup.
func outsideFences(t *testing.T, markdown string) string {
	t.Helper()
	var outside []string
	fence := ""
	for _, line := range strings.FieldsFunc(markdown, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(line)
		switch {
		case fence == "" && strings.HasPrefix(line, "```"):
			length := len(line) - len(strings.TrimLeft(line, "`"))
			// GitHub counts no further than this.
			fence = line[:min(length, 255)]
		case fence == "":
			outside = append(outside, line)
		case strings.HasPrefix(line, fence):
			fence = ""
		}
	}
	if fence != "" {
		t.Error("a code block is never closed")
	}
	return strings.Join(outside, "\n")
}

func TestMarkdownKeepsTextInertAndBounded(t *testing.T) {
	t.Parallel()
	const bait = "@team <img src=x> </details> [link](x)"
	cases := map[string]struct {
		words string
		many  int
	}{
		"markup":          {bait, 1},
		"fence":           {"```\n" + bait + "\n````\n" + bait, 2},
		"carriage return": {"x\r```\r" + bait, 2},
		"long fence":      {bait + "\n" + strings.Repeat("`", 300) + "\n" + bait, 2},
		"huge lists":      {bait, 5000},
		"huge escapes":    {bait + strings.Repeat("\x1b", 9000), 100},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := report.Markdown(runSaying(t, c.words, c.many))
			if len(got) >= 65536 {
				t.Errorf("the summary has %d bytes", len(got))
			}
			if !strings.Contains(got, bait) {
				t.Error("the summary does not show the text")
			}
			if markup := outsideFences(t, got); strings.Contains(markup, "@team") || strings.Contains(markup, "<img") {
				t.Errorf("text became markup:\n%s", markup)
			}
		})
	}
}
