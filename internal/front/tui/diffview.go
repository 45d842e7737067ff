package tui

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/util/text"
)

// In a window with at least filesFrom columns, the diff's files are listed beside it in filesWidth of them.
const (
	filesFrom  = 110
	filesWidth = 26
)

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
	if m.width < filesFrom || len(m.open.diff.files) < 2 {
		return m.drawDiffLines(m.width, height)
	}
	lines := fill(m.drawDiffLines(m.width-filesWidth-1, height), height)
	for i, file := range fill(m.drawFiles(height), height) {
		lines[i] = term.Fit(file, filesWidth) + m.style.Dim("│") + lines[i]
	}
	return lines
}

// drawFiles lists the files around the one that has the cursor.
func (m *model) drawFiles(height int) []string {
	d := m.open.diff
	after, _ := slices.BinarySearch(d.files, d.cursor+1)
	current := after - 1
	if d.lines[d.files[current]].kind == headingLine {
		current++
	}
	from, to := d.filesWindow.spanAround(current, len(d.files), height)
	var lines []string
	for i := from; i < to; i++ {
		line := d.lines[d.files[i]]
		if line.kind == headingLine {
			lines = append(lines, " "+m.style.Warn(line.text))
			continue
		}
		counts := m.fileCounts(line.text)
		name := term.Fit(text.Name(path.Base(line.text)), max(filesWidth-3-ansi.StringWidth(counts), 4))
		if i == current {
			lines = append(lines, m.highlight("▸ "+name+counts, filesWidth))
		} else {
			lines = append(lines, "  "+name+counts)
		}
	}
	return lines
}

func (m *model) drawDiffLines(width, height int) []string {
	d := m.open.diff
	from, to := d.window.spanAround(d.cursor, len(d.lines), height)
	var lines []string
	cursorAt := 0
	for i := from; i < to; i++ {
		line := m.drawDiffLine(d.lines[i], width-2)
		switch {
		case i == d.cursor:
			cursorAt = len(lines)
			line = m.highlight("▸"+line, width)
		case d.lines[i].kind == addedLine:
			line = m.tints.added.across(" "+line, width)
		case d.lines[i].kind == removedLine:
			line = m.tints.removed.across(" "+line, width)
		default:
			line = " " + line
		}
		lines = append(lines, line)
		if words := m.commentAt(i); words != "" {
			lines = append(lines, "       "+m.style.Warn("└ you: "+text.Line(words, 400)))
		}
	}
	// Comments take lines of their own, which must not push the cursor out of sight.
	surplus := max(len(lines)-height, 0)
	return lines[min(surplus, max(cursorAt+2-height, 0)):]
}

func (m *model) drawDiffLine(line diffLine, width int) string {
	s := m.style
	switch line.kind {
	case gapLine:
		return ""
	case headingLine:
		return s.Warn("══ " + line.text + " " + strings.Repeat("═", max(width-len(line.text)-4, 0)))
	case fileLine:
		return m.checkbox(line.part) + s.Bold(text.Name(line.text)) + m.fileCounts(line.text)
	case hunkLine:
		if line.part.hunk == "" {
			return "      " + s.Accent(text.Name(line.text))
		}
		return term.Fit("  "+m.checkbox(line.part), 6) + s.Accent(text.Name(line.text))
	case noteLine:
		return "      " + s.Dim(text.Line(line.text, 200))
	}
	gutter := s.Dim(fmt.Sprintf("%5d │", line.number))
	code := m.codeInSight(line, width-ansi.StringWidth(gutter)-1)
	switch line.kind {
	case addedLine:
		return gutter + s.Good("+") + code
	case removedLine:
		return gutter + s.Bad("-") + code
	default:
		return gutter + " " + code
	}
}

// checkbox shows whether a part is picked. It is blank in a patch of which nothing can be applied.
func (m *model) checkbox(p part) string {
	switch {
	case !canApply(m.open.run):
		return " "
	case m.open.diff.isPicked(p):
		return m.style.Good("[x] ")
	default:
		return m.style.Dim("[ ] ")
	}
}

func (m *model) fileCounts(name string) string {
	file, known := m.open.diff.stats[name]
	if !known || file.Binary {
		return ""
	}
	return " " + m.style.Good(fmt.Sprintf("+%d", file.Added)) + " " + m.style.Bad(fmt.Sprintf("-%d", file.Removed))
}
