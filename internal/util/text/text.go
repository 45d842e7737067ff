// Package text makes other people's text safe to show, short enough to send and plain enough to parse.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Inert returns s with every control, bidi and invalid character spelled out, so that it cannot drive a terminal.
// Tabs and line ends stay.
func Inert(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\n' || r == '\t':
			b.WriteRune(r)
		case strings.HasPrefix(s, "\r\n"):
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case unicode.IsControl(r) || (r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)):
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

// Name is Inert for a file name or another value that must stay on its line.
func Name(s string) string {
	return strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(Inert(strings.ReplaceAll(s, "\r", `\r`)))
}

// Line returns the start of s as one inert line of at most limit characters.
func Line(s string, limit int) string {
	s = strings.TrimSpace(s)
	if len(s) > 8*limit {
		s = s[:boundary(s, 8*limit)] + "…"
	}
	runes := []rune(strings.Join(strings.Fields(Inert(s)), " "))
	if len(runes) <= limit {
		return string(runes)
	}
	return string(runes[:max(limit-1, 0)]) + "…"
}

// Clip shortens s to at most limit bytes. It keeps both ends and says how much is missing.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	keep := limit - len(gapNote(int64(len(s))))
	if keep < 8 {
		return s[:boundary(s, limit)]
	}
	headEnd := boundary(s, keep/2)
	tailStart := boundary(s, len(s)-keep/2+utf8.UTFMax-1)
	return s[:headEnd] + gapNote(int64(tailStart-headEnd)) + s[tailStart:]
}

// boundary steps back from offset i to the start of a character.
func boundary(s string, i int) int {
	for back := 1; back < utf8.UTFMax && i > 0 && i < len(s) && !utf8.RuneStart(s[i]); back++ {
		i--
	}
	return i
}

// Count returns "1 file" or "3 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// List joins the first few names and counts the rest.
func List(names []string, limit int) string {
	shown := make([]string, 0, limit)
	for _, name := range names[:min(limit, len(names))] {
		shown = append(shown, Name(name))
	}
	if rest := len(names) - len(shown); rest > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), rest)
	}
	return strings.Join(shown, ", ")
}
