package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// diffBytes bounds the diff that is read into memory.
const diffBytes = 64 << 20

// comment is what the user says about one line of a diff.
type comment struct {
	// index is the line's in the view.
	index int
	line  diffLine
	words string
}

// loadDiff reads the open run's diff, once that is final.
func (m *model) loadDiff() {
	d := m.open
	if d.diff != nil || d.run.Status.Live() || d.run.Patch == nil {
		return
	}
	patch, err := text.ReadFile(*d.run.Patch, diffBytes)
	if err != nil {
		m.fail(fmt.Errorf("read the diff (\"locum diff\" has no limit): %w", err))
		return
	}
	d.diff = newDiff(patch, d.run)
}

// diffPlace names the file at the cursor once its heading is out of sight. Outside a diff it is empty.
func (m *model) diffPlace() string {
	if !m.showsDiff() {
		return ""
	}
	d := m.open.diff
	top := d.lines[d.window.top]
	if top.kind == fileLine || top.part.path != d.here().part.path {
		return ""
	}
	return text.Name(top.part.path)
}

// drawDiff draws only the lines that are in sight, so the size of the diff does not matter.
func (m *model) drawDiff(height int) []string {
	d := m.open.diff
	from, to := d.window.spanAround(d.cursor, len(d.lines), height)
	var lines []string
	cursorAt := 0
	for i := from; i < to; i++ {
		line := m.drawDiffLine(d.lines[i])
		if i == d.cursor {
			cursorAt = len(lines)
			lines = append(lines, m.style.Selected("▸"+ansi.Strip(line)+strings.Repeat(" ", max(m.width-1-ansi.StringWidth(line), 0))))
		} else {
			lines = append(lines, " "+line)
		}
		if words := m.commentAt(i); words != "" {
			lines = append(lines, "        "+m.style.Warn("└ you: "+text.Line(words, 400)))
		}
	}
	// Comments take lines of their own, which must not push the cursor out of sight.
	surplus := max(len(lines)-height, 0)
	return lines[min(surplus, max(cursorAt+2-height, 0)):]
}

func (m *model) drawDiffLine(line diffLine) string {
	s := m.style
	box := "[ ] "
	if m.open.diff.isPicked(line.part) {
		box = "[x] "
	}
	switch line.kind {
	case gapLine:
		return ""
	case headingLine:
		return s.Warn("══ " + line.text + " " + strings.Repeat("═", max(m.width-len(line.text)-6, 0)))
	case fileLine:
		return box + s.Bold(text.Name(line.text)) + m.fileCounts(line.text)
	case hunkLine:
		if line.part.hunk == "" {
			box = "    "
		}
		return "  " + box + s.Accent(text.Name(line.text))
	case noteLine:
		return "      " + s.Dim(text.Line(line.text, 200))
	}
	gutter := s.Dim(fmt.Sprintf("%5d │", line.number))
	code := m.codeInSight(line.text, m.width-ansi.StringWidth(gutter)-2)
	switch line.kind {
	case addedLine:
		return gutter + s.Good("+"+code)
	case removedLine:
		return gutter + s.Bad("-"+code)
	default:
		return gutter + " " + code
	}
}

// codeInSight returns the columns of a line that are scrolled into sight. A mark at its end says that there is more.
func (m *model) codeInSight(code string, width int) string {
	left := m.open.diff.left
	// A minified file is one huge line, of which only the start can be in sight.
	const bytesPerColumn = 32
	if enough := (left + width) * bytesPerColumn; len(code) > enough {
		code = code[:enough] + "…"
	}
	code = expandTabs(text.Inert(strings.TrimSuffix(code, "\r")))
	return ansi.Truncate(ansi.TruncateLeft(code, left, ""), width, "…")
}

func (m *model) fileCounts(path string) string {
	files := m.open.run.Files
	i := slices.IndexFunc(files, func(f record.FileStat) bool { return f.Path == path })
	if i < 0 || files[i].Binary {
		return ""
	}
	return "  " + m.style.Good(fmt.Sprintf("+%d", files[i].Added)) + " " + m.style.Bad(fmt.Sprintf("-%d", files[i].Removed))
}

func (m *model) commentAt(index int) string {
	for _, c := range m.comments[m.open.run.ID] {
		if c.index == index {
			return c.words
		}
	}
	return ""
}

// askComment asks for a comment on the line at the cursor. An empty one takes back what was there.
func (m *model) askComment() {
	id := m.open.run.ID
	c := comment{index: m.open.diff.cursor, line: m.open.diff.here()}
	m.prompt = &prompt{label: "Comment", verb: "keep", typed: m.commentAt(c.index), accept: func(words string) {
		c.words = words
		comments := slices.DeleteFunc(m.comments[id], func(other comment) bool { return other.index == c.index })
		if words != "" {
			comments = append(comments, c)
		}
		slices.SortFunc(comments, func(a, b comment) int { return a.index - b.index })
		m.comments[id] = comments
	}}
}

// withComments returns the task of a next turn: the user's words, and then each comment under the line that it is about.
func withComments(words string, comments []comment) string {
	if len(comments) == 0 {
		return words
	}
	paragraphs := []string{words, "Address these comments on your patch."}
	for _, c := range comments {
		place := text.Name(c.line.part.path)
		switch c.line.kind {
		case addedLine, contextLine:
			place += fmt.Sprintf(":%d\n> %s", c.line.number, text.Line(c.line.text, 300))
		case removedLine:
			place += fmt.Sprintf(", the removed line %d\n> %s", c.line.number, text.Line(c.line.text, 300))
		case hunkLine:
			place += " " + c.line.text
		}
		paragraphs = append(paragraphs, place+"\n"+c.words)
	}
	return strings.TrimSpace(strings.Join(paragraphs, "\n\n"))
}
