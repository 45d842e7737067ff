package text

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// StripEscapes removes colours and other terminal sequences from one line of a program's output.
// It takes one line at a time, so that a sequence that never ends cannot swallow the lines after it.
func StripEscapes(line string) string {
	if !strings.Contains(line, "\x1b") {
		return line
	}
	return ansi.Strip(line)
}
