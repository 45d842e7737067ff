package report

import (
	"io"
	"os"
	"strings"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// editBytes is the most that a report reads of a patch's test edits.
const editBytes = 16 << 10

// Review is what a person needs in order to judge a run that needs review: its special cases and its test edits.
func Review(r record.Result, o Options) []string {
	if r.Status != record.NeedsReview {
		return nil
	}
	lines := specialCases(r.SpecialCases, o)
	lines = append(lines, withoutEdits(r, o)...)
	lines = append(lines, testEdits(r, o)...)
	return append(lines, o.Style.Dim("This may be just what the task called for. Only you can tell."))
}

func specialCases(cases []record.SpecialCase, o Options) []string {
	s := o.Style
	limit := max(o.Rows/3, 1)
	var lines []string
	for _, c := range cases[:min(limit, len(cases))] {
		what := "detects the test runner or cuts a test short"
		if c.Input != "" {
			what = "singles out a test's input, " + text.Line(c.Input, 80)
		}
		lines = append(lines, s.Accent(text.Line(c.Place, nameWidth))+" "+what+":", s.Dim("  │ ")+text.Line(c.Code, 200))
	}
	if rest := len(cases) - limit; rest > 0 {
		lines = append(lines, s.Dim("and "+text.Count(rest, "more place")))
	}
	return lines
}

// withoutEdits quotes the first check that names no test, and that fails on the user's own tests.
func withoutEdits(r record.Result, o Options) []string {
	for _, c := range r.Passes {
		if c.Pass == record.OriginalPass && !c.Passed && c.JudgedWhole() && c.Excerpt != "" {
			return append([]string{"with the tests as you wrote them:"}, excerpt(c, o)...)
		}
	}
	return nil
}

// testEdits is the start of the patch's test edits, and how to see the rest.
func testEdits(r record.Result, o Options) []string {
	if r.TestDiff == "" {
		return nil
	}
	s := o.Style
	diff, err := readStart(r.TestDiff)
	if err != nil {
		return []string{s.Warn("its test edits cannot be read: " + text.Line(err.Error(), 300))}
	}
	edits := hunks(diff, s)
	shown := 2 * min(o.Rows, len(edits))
	lines := []string{"its test edits:"}
	for _, line := range edits[:min(shown, len(edits))] {
		lines = append(lines, s.Dim("  │ ")+line)
	}
	if len(edits) > shown || len(diff) == editBytes {
		lines = append(lines, s.Dim("  │ … the rest: ")+s.Accent("locum diff "+r.ID+" --tests"))
	}
	return lines
}

func readStart(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, editBytes))
	return string(start), err
}

// hunks returns a diff's lines, inert and coloured, with each file's header cut down to its name.
func hunks(diff string, s term.Style) []string {
	var lines []string
	inHeader := false
	for raw := range strings.Lines(diff) {
		line := oneLine(raw, 200)
		switch {
		case strings.HasPrefix(line, "diff --git "):
			inHeader = true
			lines = append(lines, s.Bold(fileOf(line)))
		case strings.HasPrefix(line, "@@"):
			inHeader = false
			lines = append(lines, s.Dim(line))
		case inHeader:
		case strings.HasPrefix(line, "+"):
			lines = append(lines, s.Good(line))
		case strings.HasPrefix(line, "-"):
			lines = append(lines, s.Bad(line))
		default:
			lines = append(lines, line)
		}
	}
	return lines
}

// fileOf returns the new name in a diff's header, or the whole header if that name is quoted.
func fileOf(header string) string {
	if _, name, found := strings.Cut(header, " b/"); found {
		return name
	}
	return header
}
