package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/locum/locum/internal/sandbox/view"
)

// Rewrite replaces the project's path in s with the path at which processes see the workspace.
func (b *Box) Rewrite(s string) string {
	if b.policy.Project == "" || b.root == b.policy.Project {
		return s
	}
	if b.alias != "" {
		s = replacePath(s, b.alias, b.root)
	}
	return replacePath(s, b.policy.Project, b.root)
}

// shellAlias returns the project's path as the user's shell spells it, if that goes through a link.
func shellAlias(project string) string {
	for dir := os.Getenv("PWD"); filepath.IsAbs(dir) && dir != "/"; dir = filepath.Dir(dir) {
		if dir != project && view.Real(dir) == project {
			return dir
		}
	}
	return ""
}

// replacePath replaces from where it is a whole path or the start of one, and not where it is part of another name.
func replacePath(s, from, to string) string {
	var out strings.Builder
	for done := 0; ; {
		i := strings.Index(s[done:], from)
		if i < 0 {
			return out.String() + s[done:]
		}
		start, end := done+i, done+i+len(from)
		out.WriteString(s[done:start])
		if startsPath(s[:start]) && endsName(s[end:]) {
			out.WriteString(to)
		} else {
			out.WriteString(from)
		}
		done = end
	}
}

// startsPath reports whether a path can begin after this text: at a word's start, or after file:// or a flag such as -I.
func startsPath(before string) bool {
	word := strings.TrimRight(before, "/")
	stem := strings.TrimRightFunc(word, inName)
	return stem == word || word[len(stem)] == '-' && !strings.HasSuffix(stem, "/")
}

// endsName reports whether a name ends where this text begins. A full stop may end a sentence.
func endsName(after string) bool {
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, "."))
	return !inName(next)
}

func inName(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-+~@", r)
}

// isSeparator reports whether r ends a path in a shell line, a list of paths or a message.
func isSeparator(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("\"'`‘’“”:;,=<>|&()[]{}", r)
}
