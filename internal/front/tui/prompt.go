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

// prompt asks for one text. It is no library's text input, since those set themselves up at the start of every command.
type prompt struct {
	label string
	// verb says what Enter does.
	verb string
	// typed is the text before the cursor, and ahead that after it.
	typed, ahead string
	// changed, if set, hears the text after each edit, and "" if the prompt is cancelled.
	changed func(string)
	accept  func(string)
}

func (p *prompt) set(typed, ahead string) {
	p.typed = typed
	p.ahead = ahead
	if p.changed != nil {
		p.changed(typed + ahead)
	}
}

func (p *prompt) insert(more string) {
	// Terminals paste a line end as a carriage return.
	p.set(p.typed+strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(more), p.ahead)
}

// draw returns a line with as much of the text around the cursor as fits, and the cursor's column.
func (p *prompt) draw(width int, s term.Style) (line string, cursor int) {
	label := " " + s.Bold(p.label+":") + " "
	shown := text.Name(p.typed)
	if surplus := ansi.StringWidth(label+shown) + 2 - width; surplus > 0 {
		shown = ansi.TruncateLeft(shown, surplus+2, "…")
	}
	return label + shown + text.Name(p.ahead), ansi.StringWidth(label + shown)
}

func (m *model) pressInPrompt(key tea.KeyPressMsg) {
	p := m.prompt
	switch key.String() {
	case "enter":
		m.prompt = nil
		p.accept(strings.TrimSpace(p.typed + p.ahead))
	case "esc", "ctrl+c":
		m.prompt = nil
		p.set("", "")
	default:
		p.edit(key)
	}
}

// edit takes the keys of a shell's command line.
func (p *prompt) edit(key tea.KeyPressMsg) {
	_, lastSize := utf8.DecodeLastRuneInString(p.typed)
	_, nextSize := utf8.DecodeRuneInString(p.ahead)
	last := len(p.typed) - lastSize
	switch key.String() {
	case "left", "ctrl+b":
		p.set(p.typed[:last], p.typed[last:]+p.ahead)
	case "right", "ctrl+f":
		p.set(p.typed+p.ahead[:nextSize], p.ahead[nextSize:])
	case "home", "ctrl+a":
		p.set("", p.typed+p.ahead)
	case "end", "ctrl+e":
		p.set(p.typed+p.ahead, "")
	case "backspace", "ctrl+h":
		p.set(p.typed[:last], p.ahead)
	case "delete", "ctrl+d":
		p.set(p.typed, p.ahead[nextSize:])
	case "ctrl+w", "alt+backspace":
		inWord := func(r rune) bool { return !unicode.IsSpace(r) }
		p.set(strings.TrimRightFunc(strings.TrimRightFunc(p.typed, unicode.IsSpace), inWord), p.ahead)
	case "ctrl+u":
		p.set("", p.ahead)
	case "ctrl+k":
		p.set(p.typed, "")
	default:
		p.insert(key.Text)
	}
}
