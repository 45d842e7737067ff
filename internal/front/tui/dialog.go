package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/locum/locum/internal/util/text"
)

// dialog fills the screen with a text, and may ask a question about it. Only "y" agrees.
type dialog struct {
	title string
	// body returns the text, wrapped to the screen as it is then.
	body func() []string
	// question is empty for a text that is only to be read. answer is then nil.
	question string
	answer   func(yes bool) tea.Cmd

	window window
	total  int
}

func (m *model) drawDialog(height int) []string {
	d := m.dialog
	body := d.body()
	d.total = len(body)
	from, to := d.window.span(len(body), height-2)
	title := " " + m.style.Bold(d.title)
	if to < len(body) {
		title = m.spread(title, m.style.Dim("↓ "+text.Count(len(body)-to, "more line")))
	}
	return append([]string{title, m.rule("")}, body[from:to]...)
}

func (m *model) dialogFooter() []string {
	scroll := m.hint("↑↓", "scroll")
	if m.dialog.question == "" {
		return []string{m.hint("esc", "close") + scroll}
	}
	question := m.wrap(m.style.Warn(m.dialog.question) + " " + m.style.Bold("[y/N]"))
	return append(question, m.hint("y", "yes")+m.hint("any other key", "no")+scroll)
}

func (m *model) pressInDialog(key string) tea.Cmd {
	d := m.dialog
	if lines := d.window.distance(key); lines != 0 {
		d.window.scroll(lines, d.total)
		return nil
	}
	m.dialog = nil
	if d.answer == nil {
		return nil
	}
	return d.answer(key == "y")
}
