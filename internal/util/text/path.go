package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// MovePath replaces from where it is a whole path or the start of one, and not where it is part of another name.
func MovePath(s, from, to string) string {
	var out strings.Builder
	for done := 0; ; {
		i := strings.Index(s[done:], from)
		if i < 0 {
			return out.String() + s[done:]
		}
		start, end := done+i, done+i+len(from)
		out.WriteString(s[done:start])
		if StartsPath(s[:start]) && endsName(s[end:]) {
			out.WriteString(to)
		} else {
			out.WriteString(from)
		}
		done = end
	}
}

// StartsPath reports whether a path can begin after this text: at a word's start, or after file:// or a flag such as -I.
func StartsPath(before string) bool {
	word := strings.TrimRight(before, "/")
	stem := strings.TrimRightFunc(word, InName)
	return stem == word || word[len(stem)] == '-' && !strings.HasSuffix(stem, "/")
}

// endsName reports whether a name ends where this text begins. A full stop may end a sentence.
func endsName(after string) bool {
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, "."))
	return !InName(next)
}

// InName reports whether r is usual in a file's name.
func InName(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-+~@", r)
}

// ShellWord makes s one word of a shell line, with quotes only if it needs them.
func ShellWord(s string) string {
	if s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r == '~' || r != '/' && !InName(r) }) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
