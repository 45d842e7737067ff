package tui

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/locum/locum/internal/front/tui/syntax"
	"github.com/locum/locum/internal/util/text"
)

// stretch is a range of a line's bytes.
type stretch struct{ from, to int }

// markChanges finds what differs within each removed line and the added one that replaces it.
// Lines are paired only where as many are added as removed.
func markChanges(lines []diffLine) {
	count := func(from int, kind lineKind) int {
		to := from
		for to < len(lines) && lines[to].kind == kind {
			to++
		}
		return to - from
	}
	for i := 0; i < len(lines); i++ {
		removed := count(i, removedLine)
		if removed == 0 {
			continue
		}
		if count(i+removed, addedLine) == removed {
			for k := i; k < i+removed; k++ {
				lines[k].changed, lines[k+removed].changed = differences(lines[k].text, lines[k+removed].text)
			}
		}
		i += removed - 1
	}
}

// differences returns the whole words between what two lines have in common at their starts and at their ends.
// Lines that have little in common get empty ranges.
func differences(before, after string) (inBefore, inAfter stretch) {
	shorter := min(len(before), len(after))
	start := 0
	for start < shorter && before[start] == after[start] {
		start++
	}
	end := 0
	for end < shorter-start && before[len(before)-1-end] == after[len(after)-1-end] {
		end++
	}
	// A character that was cut in two counts as part of a word.
	inWord := func(r rune) bool { return r == '_' || r == utf8.RuneError || unicode.IsLetter(r) || unicode.IsDigit(r) }
	prefix := strings.TrimRightFunc(before[:start], inWord)
	suffix := strings.TrimLeftFunc(before[len(before)-end:], inWord)
	if 3*len(strings.TrimSpace(prefix+suffix)) < len(strings.TrimSpace(before)) {
		return stretch{}, stretch{}
	}
	return stretch{len(prefix), len(before) - len(suffix)}, stretch{len(prefix), len(after) - len(suffix)}
}

// codeInSight returns the columns of a line that are scrolled into sight, inert and coloured.
// A mark at its end says that there is more.
func (m *model) codeInSight(line diffLine, width int) string {
	left := m.open.diff.left
	code := strings.TrimSuffix(line.text, "\r")
	// A minified file is one huge line, of which only the start can be in sight.
	const bytesPerColumn = 8
	if enough := (left + width) * bytesPerColumn; len(code) > enough {
		code = code[:enough] + "…"
	}
	words := m.tints.addedWords
	if line.kind == removedLine {
		words = m.tints.removedWords
	}

	var painted strings.Builder
	spans, _ := line.language.Scan(code, line.state)
	from := 0
	for _, span := range spans {
		paint := m.painter(line.kind, span.Class)
		inert := func(from, to int) string { return paint(expandTabs(text.Inert(code[from:to]))) }
		changedFrom := min(max(line.changed.from, from), span.End)
		changedTo := min(max(line.changed.to, from), span.End)
		painted.WriteString(inert(from, changedFrom))
		if changedFrom < changedTo {
			painted.WriteString(words.behind(inert(changedFrom, changedTo)))
		}
		painted.WriteString(inert(changedTo, span.End))
		from = span.End
	}
	return ansi.Truncate(ansi.TruncateLeft(painted.String(), left, ""), width, "…")
}

// painter returns the colour for a piece of code. Without tints, the colours of text must also tell what is added and removed.
func (m *model) painter(kind lineKind, class syntax.Class) func(string) string {
	s := m.style
	untinted := m.tints.added == ""
	switch {
	case untinted && kind == removedLine:
		return s.Bad
	case class == syntax.Comment:
		return s.Dim
	case class == syntax.String:
		return s.Warn
	case class == syntax.Number:
		return s.Accent
	case class == syntax.Keyword:
		return s.Keyword
	case untinted && kind == addedLine:
		return s.Good
	case class == syntax.Call:
		return s.Function
	default:
		return func(plain string) string { return plain }
	}
}
