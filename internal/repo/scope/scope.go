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

// Scope is a set of globs, relative to the project's root. One that starts with "!" excludes, whatever its place in the set.
// With no other kind, every path that is not excluded is allowed.
type Scope []string

const exclusion = "!"

// Parse reads patterns as they were typed in the folder sub of the project at root.
func Parse(root, sub string, patterns []string) (Scope, error) {
	var s Scope
	for _, typed := range patterns {
		mark, pattern := CutMark(typed)
		glob := path.Join(Literal(sub), pattern)
		if rest, ok := strings.CutPrefix(path.Clean(pattern)+"/", root+"/"); ok {
			glob = path.Clean(rest)
		} else if path.IsAbs(pattern) {
			glob = pattern
		}
		switch {
		case strings.TrimSpace(pattern) == "":
			return nil, fmt.Errorf("a scope is empty: name a path or a glob, or leave --scope out")
		case !filepath.IsLocal(glob):
			return nil, fmt.Errorf("scope %q is outside the project: name a path or a glob inside %s", typed, root)
		case !doublestar.ValidatePattern(glob):
			return nil, fmt.Errorf("scope %q is not a valid glob: close its brackets, or escape them with a backslash", typed)
		}
		s = append(s, mark+escapeMark(glob))
	}
	return s, nil
}

// CutMark splits a pattern into the "!" of an exclusion, or else "", and its path or glob.
func CutMark(pattern string) (mark, glob string) {
	if rest, ok := strings.CutPrefix(pattern, exclusion); ok {
		return exclusion, rest
	}
	return "", pattern
}

// escapeMark keeps a name that starts with "!" from being read as an exclusion.
func escapeMark(glob string) string {
	if strings.HasPrefix(glob, exclusion) {
		return `\` + glob
	}
	return glob
}

// Literal returns the glob that matches only the given path.
func Literal(name string) string {
	return escapeMark(strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`).Replace(name))
}

// Split returns the globs that allow, and those that exclude, without their mark.
func (s Scope) Split() (allowed, excluded []string) {
	for _, pattern := range s {
		if mark, glob := CutMark(pattern); mark == "" {
			allowed = append(allowed, glob)
		} else {
			excluded = append(excluded, glob)
		}
	}
	return allowed, excluded
}

// Under returns the scope of one part of some work. It keeps the exclusions of the whole, and all of it if it allows no paths of its own.
func (s Scope) Under(whole Scope) Scope {
	allowed, _ := s.Split()
	joined := slices.Clone(s)
	for _, pattern := range whole {
		if len(allowed) == 0 || strings.HasPrefix(pattern, exclusion) {
			joined = append(joined, pattern)
		}
	}
	return joined
}

// String says in words what the scope allows.
func (s Scope) String() string {
	allowed, excluded := s.Split()
	words := "any path"
	if len(allowed) > 0 {
		words = strings.Join(allowed, ", ")
	}
	if len(excluded) > 0 {
		words += " (except " + strings.Join(excluded, ", ") + ")"
	}
	return words
}

// Outside returns the paths that the scope does not allow.
func (s Scope) Outside(paths []string) []string {
	allowed, excluded := s.Split()
	var outside []string
	for _, name := range paths {
		matches := func(glob string) bool { return covers(glob, name) }
		if slices.ContainsFunc(excluded, matches) || (len(allowed) > 0 && !slices.ContainsFunc(allowed, matches)) {
			outside = append(outside, name)
		}
	}
	return outside
}

// covers matches a folder's contents too, unless the glob's last part is a wildcard: "src/*" is not "src/**".
func covers(glob, name string) bool {
	// People name a folder such as app/[id] without escaping it.
	if glob == "." || strings.HasPrefix(escapeMark(name)+"/", glob+"/") || doublestar.MatchUnvalidated(glob, name) {
		return true
	}
	wild := strings.Contains(strings.ReplaceAll(path.Base(glob), `\*`, ""), "*")
	return !wild && doublestar.MatchUnvalidated(glob+"/**", name)
}

// Beyond returns the globs of other that surely match nothing in s, because their fixed folders part ways.
func (s Scope) Beyond(other Scope) []string {
	limits, _ := s.Split()
	if len(limits) == 0 {
		return nil
	}
	asked, _ := other.Split()
	return slices.DeleteFunc(asked, func(glob string) bool {
		return slices.ContainsFunc(limits, func(own string) bool {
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
