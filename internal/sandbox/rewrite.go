package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

// Rewrite replaces the project's path in s with the path at which processes see the workspace.
func (b *Box) Rewrite(s string) string {
	if b.policy.Project == "" || b.root == b.policy.Project {
		return s
	}
	if b.alias != "" {
		s = text.MovePath(s, b.alias, b.root)
	}
	return text.MovePath(s, b.policy.Project, b.root)
}

// shellAlias returns the project's path as the user's shell spells it, if that goes through a link.
func shellAlias(project string) string {
	for dir := os.Getenv("PWD"); filepath.IsAbs(dir) && dir != "/"; dir = filepath.Dir(dir) {
		if dir != project && dirs.Real(dir) == project {
			return dir
		}
	}
	return ""
}

// isSeparator reports whether r ends a path in a shell line, a list of paths or a message.
func isSeparator(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("\"'`‘’“”:;,=<>|&()[]{}", r)
}
