package tui

import (
	"strings"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/locum/locum/internal/front/term"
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

// prompt asks for one text, which is typed or pasted at its end.
type prompt struct {
	label string
	// verb says what Enter does.
	verb  string
	typed string
	// changed, if set, hears the text after each edit, and "" if the prompt is cancelled.
	changed func(string)
	accept  func(string)
}

func (p *prompt) set(typed string) {
	p.typed = typed
	if p.changed != nil {
		p.changed(typed)
	}
}

func (p *prompt) insert(more string) {
	// Terminals paste a line end as a carriage return.
	p.set(p.typed + strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(more))
}

// draw shows as much of the text's end as fits, and leaves a column for the cursor.
func (p *prompt) draw(width int, s term.Style) string {
	label := " " + s.Bold(p.label+":") + " "
	shown := text.Name(p.typed)
	if surplus := ansi.StringWidth(label+shown) + 1 - width; surplus > 0 {
		shown = ansi.TruncateLeft(shown, surplus+2, "…")
	}
	return label + shown
}

func (m *model) pressInPrompt(key tea.KeyPressMsg) {
	p := m.prompt
	switch key.String() {
	case "enter":
		m.prompt = nil
		p.accept(strings.TrimSpace(p.typed))
	case "esc", "ctrl+c":
		m.prompt = nil
		p.set("")
	case "backspace", "ctrl+h":
		_, size := utf8.DecodeLastRuneInString(p.typed)
		p.set(p.typed[:len(p.typed)-size])
	case "ctrl+w":
		inWord := func(r rune) bool { return !unicode.IsSpace(r) }
		p.set(strings.TrimRightFunc(strings.TrimRightFunc(p.typed, unicode.IsSpace), inWord))
	case "ctrl+u":
		p.set("")
	default:
		p.insert(key.Text)
	}
}
