package report

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/wording"
	"github.com/locum/locum/internal/util/text"
)

// These bound the code blocks of a summary, in bytes. With three of notes and eight of names they add up to 59,000,
// which leaves room for the headings within the 65,536 characters that GitHub allows in a comment.
const (
	markdownNotes    = 3000
	markdownNames    = 2000
	markdownFailures = 14000
	markdownEdits    = 20000
)

// Markdown summarises a finished run for a pull request, in fewer than 65,536 characters.
// Every name and message is inside a code block that it cannot close, so none becomes markup, HTML or a mention.
func Markdown(r record.Result) string {
	var page markdownPage
	page.paragraph("## locum: " + Status(r, term.Style{}))
	if r.Tests != nil {
		page.paragraph(markdownTally(*r.Tests))
	} else if len(r.Checks) > 0 {
		page.paragraph("No check gave per-test results, so each was judged whole.")
	}
	page.section("Why", failureReasons(r), markdownNotes)
	page.section("Failures", failureTexts(r), markdownFailures)
	if t := r.Tests; t != nil {
		page.names("Breaks", t.Broken)
		page.names("Changes", t.Changed)
		page.names("Flaky", t.Flaky)
		page.names("Fixes", t.Fixed)
		page.names("Adds", t.Added)
		page.names("Of those, fail without the code", t.Proving)
		page.names("Of those, only fail to build without it", t.ProvingByBuild)
		page.names("Still failing", t.StillFailing)
	}
	page.section("Submodules", pins(r), markdownNotes)
	page.section("Warnings", r.Warnings, markdownNotes)
	page.section("Checks", checkOutcomes(r.Checks), markdownNotes)
	if r.TestDiff != "" {
		page.paragraph("<details><summary>Test edits in " + text.Count(len(r.TestEdits), "file") + "</summary>")
		page.paragraph(codeBlock("diff", startOfDiff(r.TestDiff), markdownEdits))
		page.paragraph("</details>")
	}
	if r.IsProof() {
		page.paragraph(fmt.Sprintf("%s changed since `%.12s`.", text.Count(len(r.ChangedPaths), "file"), r.MergeBase))
	}
	return strings.Join(page.paragraphs, "\n\n") + "\n"
}

// markdownPage collects the paragraphs of a summary.
type markdownPage struct{ paragraphs []string }

// paragraph adds Markdown as it is. It is only for locum's own words.
func (p *markdownPage) paragraph(markdown string) { p.paragraphs = append(p.paragraphs, markdown) }

// section adds a heading and a code block of at most limit bytes, unless there are no lines.
func (p *markdownPage) section(heading string, lines []string, limit int) {
	if len(lines) > 0 {
		p.paragraph("### " + heading)
		p.paragraph(codeBlock("text", strings.Join(lines, "\n"), limit))
	}
}

// names adds a section with as many of the tests' names as fit, and counts the rest.
func (p *markdownPage) names(heading string, names []string) {
	var lines []string
	// A little room is left for the fences and the count.
	room := markdownNames - 100
	for i, name := range names {
		line := text.Line(name, 200)
		room -= len(line) + 1
		if room < 0 {
			lines = append(lines, fmt.Sprintf("and %d more", len(names)-i))
			break
		}
		lines = append(lines, line)
	}
	p.section(fmt.Sprintf("%s (%d)", heading, len(names)), lines, markdownNames)
}

// codeBlock fences content with more backticks than it holds in a row. The block has at most limit bytes.
func codeBlock(language, content string, limit int) string {
	content = strings.TrimRight(text.Inert(content), "\n")
	for room := limit - len("```"+language+"\n\n```"); ; room /= 2 {
		shown := text.Clip(content, room)
		fence := strings.Repeat("`", max(3, longestBackticks(shown)+1))
		block := fence + language + "\n" + shown + "\n" + fence
		if len(block) <= limit && len(fence) <= longestFence {
			return block
		}
	}
}

// longestFence is the most backticks that GitHub's parser counts in a fence. Content could close a longer one.
const longestFence = 255

func longestBackticks(s string) int {
	longest := 0
	for run := range strings.FieldsFuncSeq(s, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return longest
}

func markdownTally(t record.Tests) string {
	return fmt.Sprintf("Fixes %s, breaks %d, changes %d and adds %d. Passing: %d. Still failing: %d. Skipped: %d.",
		text.Count(len(t.Fixed), "test"), len(t.Broken), len(t.Changed), len(t.Added), t.Passed, len(t.StillFailing), len(t.Skipped))
}

// failureReasons words why a run did not pass. Those of a run that passed, and waived ones, are among its warnings.
func failureReasons(r record.Result) []string {
	if r.Error == nil {
		return nil
	}
	lines := []string{*r.Error}
	for i, reason := range r.Reasons {
		if i > 0 && !reason.Waived {
			lines = append(lines, wording.Reason(reason, r.Role))
		}
	}
	return lines
}

// failureTexts gives each failed test with its assertion, and the output of each failed check that was judged whole.
func failureTexts(r record.Result) []string {
	var texts []string
	if r.Tests != nil {
		for _, f := range r.Tests.Failures {
			texts = append(texts, withIndented(failureTitle(f), f.Message))
		}
	}
	for _, c := range r.Checks {
		if !c.Passed && c.JudgedWhole() {
			texts = append(texts, withIndented(text.Line(c.Command, 200), c.Excerpt))
		}
	}
	return texts
}

func failureTitle(f record.Failure) string {
	title := text.Line(f.Name, 200)
	if f.Place != "" {
		title += " at " + text.Line(f.Place, 200)
	}
	if f.Pass == record.OriginalPass {
		title += " (without the test edits)"
	}
	if f.Older {
		title += " (also fails on the base)"
	}
	return title
}

func withIndented(title, detail string) string {
	detail = text.Clip(strings.TrimSpace(detail), 2000)
	return title + "\n    " + strings.ReplaceAll(detail, "\n", "\n    ")
}

func checkOutcomes(checks []record.Check) []string {
	var lines []string
	for _, c := range checks {
		outcome := "failed"
		if c.Passed {
			outcome = "passed"
		}
		lines = append(lines, outcome+": "+text.Line(c.Command, 200))
	}
	return lines
}

// startOfDiff returns as much of a diff as a summary has room for, or says why it cannot.
func startOfDiff(path string) string {
	const room = markdownEdits - 200
	const unreadable = "The test edits can no longer be read."
	file, err := os.Open(path)
	if err != nil {
		return unreadable
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, room))
	if err != nil {
		return unreadable
	}
	if len(start) == room {
		return string(start) + "\n[The diff is cut here.]"
	}
	return string(start)
}
