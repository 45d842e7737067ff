// Package scope says which paths a patch may reach.
package scope

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Scope is a set of globs, relative to the project's root. An empty one allows every path.
type Scope []string

// Parse reads patterns as they were typed in the folder sub of the project at root.
func Parse(root, sub string, patterns []string) (Scope, error) {
	var s Scope
	for _, typed := range patterns {
		glob := path.Join(Literal(sub), typed)
		if rest, ok := strings.CutPrefix(path.Clean(typed)+"/", root+"/"); ok {
			glob = path.Clean(rest)
		} else if path.IsAbs(typed) {
			glob = typed
		}
		switch {
		case strings.TrimSpace(typed) == "":
			return nil, fmt.Errorf("a scope is empty: name a path or a glob, or leave --scope out")
		case !filepath.IsLocal(glob):
			return nil, fmt.Errorf("scope %q is outside the project: name a path or a glob inside %s", typed, root)
		case !doublestar.ValidatePattern(glob):
			return nil, fmt.Errorf("scope %q is not a valid glob: close its brackets, or escape them with a backslash", typed)
		}
		s = append(s, glob)
	}
	return s, nil
}

// Literal returns the glob that matches only the given path.
func Literal(name string) string {
	return strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`).Replace(name)
}

// Outside returns the paths that the scope does not allow.
func (s Scope) Outside(paths []string) []string {
	if len(s) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		return slices.ContainsFunc(s, func(glob string) bool { return allows(glob, name) })
	})
}

// allows matches a folder's contents too, unless the glob's last part is a wildcard: "src/*" is not "src/**".
func allows(glob, name string) bool {
	// People name a folder such as app/[id] without escaping it.
	if glob == "." || strings.HasPrefix(name+"/", glob+"/") || doublestar.MatchUnvalidated(glob, name) {
		return true
	}
	wild := strings.Contains(strings.ReplaceAll(path.Base(glob), `\*`, ""), "*")
	return !wild && doublestar.MatchUnvalidated(glob+"/**", name)
}

// Beyond returns the globs of other that surely match nothing in s, because their fixed folders part ways.
func (s Scope) Beyond(other Scope) []string {
	return slices.DeleteFunc(slices.Clone(other), func(glob string) bool {
		return slices.ContainsFunc(s, func(own string) bool {
			return strings.HasPrefix(fixed(glob), fixed(own)) || strings.HasPrefix(fixed(own), fixed(glob))
		})
	})
}

// fixed is the start that all of a glob's matches share.
func fixed(glob string) string {
	if i := strings.IndexAny(glob, `*?[{\`); i >= 0 {
		return glob[:i]
	}
	return strings.TrimPrefix(glob+"/", "./")
}
