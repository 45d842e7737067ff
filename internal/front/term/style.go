package term

import (
	"io"
	"os"
)

// Style colours text. The zero Style leaves it plain.
type Style struct{ on bool }

// StyleFor colours only for a terminal whose user has not asked for plain text.
func StyleFor(w io.Writer) Style { return StyleIf(IsTerminal(w)) }

// StyleIf is StyleFor for text that another program shows.
func StyleIf(terminal bool) Style {
	return Style{on: terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func (s Style) paint(code, text string) string {
	if !s.on || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Bold is for what to read first.
func (s Style) Bold(text string) string { return s.paint("1", text) }

// Selected is for the line or the tab that the keys act on.
func (s Style) Selected(text string) string { return s.paint("7", text) }

// Dim is for detail.
func (s Style) Dim(text string) string { return s.paint("2", text) }

// Bad is for failures and removed lines.
func (s Style) Bad(text string) string { return s.paint("31", text) }

// Good is for passes and added lines.
func (s Style) Good(text string) string { return s.paint("32", text) }

// Warn is for what needs a second look.
func (s Style) Warn(text string) string { return s.paint("33", text) }

// Keyword is for a language's own words in code.
func (s Style) Keyword(text string) string { return s.paint("35", text) }

// Function is for the name of a function in code.
func (s Style) Function(text string) string { return s.paint("34", text) }

// On reports whether the style colours anything.
func (s Style) On() bool { return s.on }

// Accent is for ids and commands to type.
func (s Style) Accent(text string) string { return s.paint("36", text) }
