package audit

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// longestPlainWord keeps the joining of a word's pieces cheap.
const longestPlainWord = 512

// breaks marks the bytes that end a run of ordinary characters in a shell line.
var breaks = func() (set [256]bool) {
	for _, c := range []byte(" \t\n\r\x00'\"\\$`|&;<>(){}[#") {
		set[c] = true
	}
	return set
}()

// plain follows a line that is only words, quotes, variables, pipes, lists, loops and discarded output, as most are.
// That is several times faster than parsing it. For any other line it gives up, and s is then of no use.
// It does not check the grammar: what a shell refuses to run changes nothing.
func (s *shell) plain(line string) bool {
	argv := make([]string, 0, 8)
	for {
		for line != "" && (line[0] == ' ' || line[0] == '\t') {
			line = line[1:]
		}
		if n := separator(line); n > 0 || line == "" {
			if s.command(unwrap(argv), ""); n == 0 {
				return true
			}
			argv, line = argv[:0], line[n:]
			continue
		}
		// Most words are bare arguments.
		if n := ordinary(line); n > 0 && len(argv) > 0 && (n == len(line) || line[n] == ' ') {
			argv, line = append(argv, line[:n]), line[n:]
			continue
		}
		if rest, ok := cutDiscard(line); ok && len(argv) > 0 {
			line = rest
			continue
		}
		word, rest, ok := plainWord(line)
		if !ok || (len(argv) == 0 && (isSyntax(word) || len(word) != len(line)-len(rest))) {
			return false
		}
		if line = rest; len(argv) > 0 || !precedesCommand(word) {
			argv = append(argv, word)
		}
	}
}

// ordinary counts the bytes before the first break.
func ordinary(line string) (n int) {
	for n < len(line) && !breaks[line[n]] {
		n++
	}
	return n
}

// separator returns the length of the operator between two commands that line starts with, or 0.
func separator(line string) int {
	switch {
	case line != "" && (line[0] == '|' || line[0] == ';' || line[0] == '\n'):
		return 1
	case strings.HasPrefix(line, "&&"):
		return 2
	}
	return 0
}

func endsWord(rest string) bool {
	return rest == "" || rest[0] == ' ' || rest[0] == '\t' || separator(rest) > 0
}

// cutDiscard drops a redirection that writes no file.
func cutDiscard(line string) (rest string, ok bool) {
	if rest, ok = strings.CutPrefix(strings.TrimPrefix(line, "2"), ">"); !ok {
		return "", false
	}
	if rest, ok = strings.CutPrefix(rest, "&1"); !ok {
		rest, ok = strings.CutPrefix(strings.TrimPrefix(rest, " "), "/dev/null")
	}
	return rest, ok && endsWord(rest)
}

// plainWord reads a word in which only $NAME is expanded.
func plainWord(line string) (word, rest string, ok bool) {
	for quoted := false; quoted || !endsWord(line); {
		piece, n := "", ordinary(line)
		switch {
		case n > 0:
			piece = line[:n]
		case line == "" || line[0] == '`' || line[0] == '\r' || line[0] == 0:
			return "", "", false
		case line[0] == '"':
			quoted, n = !quoted, 1
		case line[0] == '$':
			name := line[1 : len(line)-len(strings.TrimLeftFunc(line[1:], isNameRune))]
			if piece, n = usual(name), 1+len(name); name == "" || name[0] <= '9' {
				return "", "", false
			}
		case line[0] == '\\' && len(line) > 1 && line[1] >= ' ' && line[1] != '\\':
			piece, n = line[1:2], 2
		case quoted && line[0] != '\\':
			piece, n = line[:1], 1
		case line[0] == '\'':
			if piece, _, ok = strings.Cut(line[1:], "'"); !ok || strings.ContainsAny(piece, "\r\x00") {
				return "", "", false
			}
			n = len(piece) + len("''")
		default:
			return "", "", false
		}
		if word, line = word+piece, line[n:]; len(word) > longestPlainWord {
			return "", "", false
		}
	}
	return word, line, true
}

func isNameRune(r rune) bool {
	return r == '_' || (r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)))
}

func precedesCommand(word string) bool {
	switch word {
	case "if", "then", "elif", "else", "fi", "while", "until", "do", "done":
		return true
	}
	return false
}

// isSyntax reports whether a first word starts something that only the parser knows.
func isSyntax(word string) bool {
	switch word {
	case "case", "function", "time", "coproc", "let", "declare", "local", "export", "readonly", "typeset", "nameref", "!":
		return true
	}
	return strings.IndexByte(word, '=') >= 0
}
