package edits

import (
	"slices"
	"strings"
)

const byteOrderMark = "\uFEFF"

// plain returns a file's text without a byte order mark, and with plain line ends.
func plain(content string) string {
	return strings.ReplaceAll(strings.TrimPrefix(content, byteOrderMark), "\r\n", "\n")
}

// styledLike gives plain text the byte order mark and the line ends that model has.
func styledLike(model, content string) string {
	if 2*strings.Count(model, "\r\n") > strings.Count(model, "\n") {
		content = strings.ReplaceAll(content, "\n", "\r\n")
	}
	if strings.HasPrefix(model, byteOrderMark) {
		return byteOrderMark + content
	}
	return content
}

func containsAny(content string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(content, part) })
}

// isWordByte reports whether a byte can be part of an identifier.
func isWordByte(b byte) bool {
	return b == '_' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

// span is the place of some text, in bytes. The end is not part of it.
type span struct{ start, end int }

func (s span) of(content string) string { return content[s.start:s.end] }

// wordSpans returns the places of the identifiers and numbers in some text.
func wordSpans(content string) []span {
	var spans []span
	for i := 0; i < len(content); i++ {
		start := i
		for i < len(content) && isWordByte(content[i]) {
			i++
		}
		if i > start {
			spans = append(spans, span{start, i})
		}
	}
	return spans
}

// withoutSpace returns text without any white space, for comparing versions whatever their layout.
func withoutSpace(content string) string { return strings.Join(strings.Fields(content), "") }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
