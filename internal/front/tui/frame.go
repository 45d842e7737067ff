package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/util/text"
)

// The smallest window in which a question can still be read before it is answered.
const (
	leastWidth  = 40
	leastHeight = 10
)

// View draws one frame: a body above, and below it the message and the keys.
func (m *model) View() tea.View {
	view := tea.NewView("")
	view.AltScreen = true
	if m.width == 0 {
		return view
	}
	if m.tooSmall() {
		view.Content = ansi.Wrap("This window is too small. Enlarge it, or press q.", m.width, "")
		return view
	}
	footer := m.footer()
	height := m.height - len(footer)
	var body []string
	switch {
	case m.dialog != nil:
		body = m.drawDialog(height)
	case m.open != nil:
		body = m.drawDetail(height)
	default:
		body = m.drawList(height)
	}
	lines := append(fill(body, height), footer...)
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, m.width, "…")
	}
	view.Content = strings.Join(lines, "\n")
	if m.prompt != nil {
		_, column := m.prompt.draw(m.width, m.style)
		view.Cursor = tea.NewCursor(column, len(lines)-2)
	}
	return view
}

func (m *model) tooSmall() bool { return m.width < leastWidth || m.height < leastHeight }

// footer is a rule, the message or the prompt if there is one, and the keys.
func (m *model) footer() []string {
	lines := []string{m.rule("")}
	if m.message != "" {
		message := m.wrap(m.message)
		if room := m.height / 2; len(message) > room {
			message = append(message[:room-1], m.style.Dim(" …"))
		}
		lines = append(lines, message...)
	}
	if m.busy != nil {
		lines = append(lines, " "+m.style.Accent("… ")+text.Line(m.busy.doing, 200))
	}
	switch {
	case m.prompt != nil:
		typed, _ := m.prompt.draw(m.width, m.style)
		return append(lines, typed, m.hint("enter", m.prompt.verb)+m.hint("esc", "cancel"))
	case m.dialog != nil:
		return append(lines, m.dialogFooter()...)
	}
	return append(lines, m.hints())
}

// hint words one key for the last line.
func (m *model) hint(key, does string) string {
	return " " + m.style.Accent(key) + " " + m.style.Dim(does) + " "
}

// rule is a line across the screen, with a title if one is given.
func (m *model) rule(title string) string {
	if title != "" {
		title = m.style.Dim("─ ") + title + " "
	}
	return title + m.style.Dim(strings.Repeat("─", max(m.width-ansi.StringWidth(title), 0)))
}

// spread puts one text at each end of a line. The right one is left out if both do not fit.
func (m *model) spread(left, right string) string {
	room := m.width - ansi.StringWidth(right) - 1
	if ansi.StringWidth(left) >= room {
		return left
	}
	return term.Fit(left, room) + right
}

// wrap breaks inert text into lines that fit, inside a margin. Each piece of a line repeats its indentation and its bar,
// so that no piece of a quotation can pass for locum's own words.
func (m *model) wrap(inert string) []string {
	var lines []string
	for line := range strings.Lines(inert) {
		line = " " + expandTabs(strings.TrimSuffix(line, "\n"))
		if ansi.StringWidth(line) <= m.width {
			lines = append(lines, line)
			continue
		}
		plain := ansi.Strip(line)
		lead := strings.TrimSuffix(plain, strings.TrimLeft(plain, " │"))
		lead = ansi.Truncate(lead, m.width/2, "")
		leadWidth := ansi.StringWidth(lead)
		hanging := "  "
		if strings.Contains(lead, "│") {
			hanging = ""
		}
		room := m.width - leadWidth - len(hanging) - 1
		// Wrap lets a line run over when it ends in a hyphen.
		rest := ansi.Hardwrap(ansi.Wrap(ansi.TruncateLeft(line, leadWidth, ""), room, ""), room, true)
		for i, piece := range strings.Split(rest, "\n") {
			if i > 0 {
				piece = hanging + piece
			}
			lines = append(lines, m.style.Dim(lead)+piece)
		}
	}
	return lines
}

// quote sets someone else's words behind a bar, inert and wrapped.
func (m *model) quote(words string) []string { return m.quoteAfter("", words) }

// quoteAfter is quote with an indentation before the bar.
func (m *model) quoteAfter(indent, words string) []string {
	var lines []string
	for line := range strings.Lines(words) {
		lines = append(lines, m.wrap(indent+m.style.Dim("│ ")+text.Inert(line))...)
	}
	return lines
}

func expandTabs(line string) string { return strings.ReplaceAll(line, "\t", "    ") }

// fill cuts or pads lines to a height.
func fill(lines []string, height int) []string {
	filled := make([]string, max(height, 0))
	copy(filled, lines)
	return filled
}

// window is the part of a long list of lines that is in sight.
type window struct {
	top int
	// height is that of the last frame, which is the size of a page.
	height int
}

// span returns the range of lines to draw, out of total.
func (w *window) span(total, height int) (from, to int) {
	// A long message can leave no room at all, and the frame is then cut.
	w.height = max(height, 1)
	w.top = max(min(w.top, total-w.height), 0)
	return w.top, min(w.top+w.height, total)
}

// spanAround is span, moved just enough to show the line at cursor and its neighbours.
func (w *window) spanAround(cursor, total, height int) (from, to int) {
	height = max(height, 1)
	margin := min(2, (height-1)/2)
	w.top = min(w.top, cursor-margin)
	w.top = max(w.top, cursor+margin-height+1)
	return w.span(total, height)
}

// far is more lines than anything has.
const far = 1 << 30

// distance returns how many lines down a key moves, or 0 if it is not a key for moving.
func (w *window) distance(key string) int {
	page := max(w.height-1, 1)
	switch key {
	case "down", "j":
		return 1
	case "up", "k":
		return -1
	case "pgdown", "ctrl+d":
		return page
	case "pgup", "ctrl+u":
		return -page
	case "end", "G":
		return far
	case "home", "g":
		return -far
	default:
		return 0
	}
}

// scroll moves by some lines, within total.
func (w *window) scroll(lines, total int) { w.top = max(min(w.top+lines, total-w.height), 0) }
