package workspace

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/util/text"
)

// includeFile lists ignored files that a copy of the project needs, in the syntax of .gitignore.
const includeFile = ".worktreeinclude"

type pattern struct {
	glob string
	// given is the user's spelling of a pattern from the options, and empty for one from includeFile.
	given      string
	negated    bool
	folderOnly bool
	used       atomic.Bool
}

// includes say which other ignored files come in. They are only ever matched against names that a walk
// of the project finds, so they cannot lead out of it.
type includes []*pattern

func readIncludes(live fsys.Dir, o MirrorOptions) (includes, error) {
	var all includes
	var data []byte
	if !o.SkipIncludeFile {
		data, _ = live.ReadAll(includeFile) // Most projects have none.
	}
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		p := &pattern{}
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.folderOnly = strings.CutSuffix(line, "/")
		if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		p.glob = strings.TrimPrefix(path.Clean(line), "/")
		all = append(all, p)
	}
	for _, spelling := range o.Include {
		glob := path.Clean(spelling)
		if inside, ok := strings.CutPrefix(glob, live.Path("")+"/"); ok {
			glob = inside
		}
		if !filepath.IsLocal(glob) || glob == "." || slices.ContainsFunc(strings.Split(glob, "/"), isGit) {
			return nil, fmt.Errorf("cannot include %s: name a path inside the project, and not in .git", text.Name(spelling))
		}
		all = append(all, &pattern{glob: glob, given: spelling})
	}
	return all, nil
}

// match reports whether the last pattern that matches the path includes it. If none does, the answer is included.
func (all includes) match(name string, kind fsys.Kind, included bool) bool {
	for _, p := range all {
		if (kind == fsys.Folder || !p.folderOnly) && (p.glob == name || doublestar.MatchUnvalidated(p.glob, name)) {
			p.used.Store(true)
			included = !p.negated
		}
	}
	return included
}

// mayMatchBelow reports whether an ignored folder must be searched. A pattern of includeFile that names no
// folder does not count, or every run would read all build output.
func (all includes) mayMatchBelow(folder string) bool {
	return slices.ContainsFunc(all, func(p *pattern) bool {
		if strings.HasPrefix(p.glob, folder+"/") {
			return !p.negated
		}
		parts := strings.Split(p.glob, "/")
		for i, name := range strings.Split(folder, "/") {
			switch {
			case p.negated || i >= len(parts):
				return false
			case parts[i] == "**":
				return i > 0 || p.given != "" || len(parts) > 2 && doublestar.MatchUnvalidated("**/"+parts[1]+"/**", folder)
			case !doublestar.MatchUnvalidated(parts[i], name):
				return false
			}
		}
		return true
	})
}
