package edits

import (
	"strings"
	"unicode/utf8"
)

// mask returns a source with its comments and the insides of its strings turned into spaces.
// Everything else keeps its place, so that brackets can be counted and patterns can be matched in what is left.
func mask(content string, lang language) string {
	masked := []byte(content)
	for i := 0; i < len(content); {
		hidden, length := commentOrString(content, i, lang)
		for j := hidden.start; j < hidden.end; j++ {
			if masked[j] != '\n' {
				masked[j] = ' '
			}
		}
		i += max(length, 1)
	}
	return string(masked)
}

// commentOrString returns what to hide of the comment or string that starts at i, and its whole length.
// The length is 0 if none starts there.
func commentOrString(content string, i int, lang language) (hidden span, length int) {
	rest := content[i:]
	hashComments := lang == python || lang == ruby || lang == shell || lang == gdscript
	switch {
	case hashComments && rest[0] == '#', !hashComments && strings.HasPrefix(rest, "//"):
		length = indexOrEnd(rest, "\n")
		return span{i, i + length}, length
	case !hashComments && strings.HasPrefix(rest, "/*"):
		length = blockCommentLength(rest, lang == rust)
		return span{i, i + length}, length
	case lang == rust && rest[0] == 'r':
		hashes := len(rest) - 1 - len(strings.TrimLeft(rest[1:], "#"))
		if !strings.HasPrefix(rest[1+hashes:], `"`) {
			return span{}, 0
		}
		length = 2 + hashes + indexOrEnd(rest[2+hashes:], `"`+strings.Repeat("#", hashes))
		return span{i + 2 + hashes, i + length}, length + 1 + hashes
	case lang == rust && rest[0] == '\'' && isLifetime(rest):
		return span{}, 0
	case lang != rust && (strings.HasPrefix(rest, `"""`) || strings.HasPrefix(rest, "'''")):
		length = 3 + indexOrEnd(rest[3:], rest[:3])
		return span{i + 3, i + length}, length + 3
	case rest[0] == '`' && lang == golang:
		length = 1 + indexOrEnd(rest[1:], "`")
		return span{i + 1, i + length}, length + 1
	case rest[0] == '"', rest[0] == '\'', rest[0] == '`' && lang == javascript:
		length = closingQuote(rest, rest[0] == '`' || lang == rust && rest[0] == '"')
		return span{i + 1, i + length}, length + 1
	}
	return span{}, 0
}

func indexOrEnd(content, wanted string) int {
	if i := strings.Index(content, wanted); i >= 0 {
		return i
	}
	return len(content)
}

func blockCommentLength(content string, nests bool) int {
	depth := 1
	for i := 2; i+1 < len(content); i++ {
		if content[i:i+2] == "*/" {
			depth--
			i++
		} else if nests && content[i:i+2] == "/*" {
			depth++
			i++
		}
		if depth == 0 {
			return i + 1
		}
	}
	return len(content)
}

// isLifetime tells Rust's 'a from its 'a'.
func isLifetime(content string) bool {
	first, size := utf8.DecodeRuneInString(content[1:])
	return first != '\\' && !strings.HasPrefix(content[1+size:], "'")
}

// closingQuote returns where the string at the start of content ends.
// Unless it may span lines, it ends with its line, so that one misread quote does not hide the rest of the file.
func closingQuote(content string, spansLines bool) int {
	for i := 1; i < len(content); i++ {
		switch {
		case content[i] == '\\':
			i++
		case content[i] == content[0], content[i] == '\n' && !spansLines:
			return i
		}
	}
	return len(content)
}

// afterBracket returns the place after the bracket that closes the one at open, in masked text.
func afterBracket(masked string, open int) int {
	depth := 0
	for i := open; i < len(masked); i++ {
		switch masked[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
			if depth <= 0 {
				return i + 1
			}
		}
	}
	return len(masked)
}
