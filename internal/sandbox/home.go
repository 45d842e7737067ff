package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/sandbox/homedir"
	"github.com/locum/locum/internal/sandbox/toolchain"
	"github.com/locum/locum/internal/sandbox/view"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/secret"
)

// openHome shows the parts of the hidden home folder that the toolchains and the project need.
func (b *Box) openHome(tools toolchain.Result) {
	r := &b.rules
	project := b.policy.Project
	for _, file := range tools.Withheld {
		if path, _ := r.follow(file.Path); !dirs.Within(project, path) {
			r.Set(view.Rule{Path: path, StandIn: file.StandIn})
		}
	}
	needed := slices.Concat(tools.Reads, r.homes.Tools(os.Getenv("PATH"), project), r.homes.Inherited(b.root))
	for name, value := range b.env {
		if name != "PATH" && !strings.HasPrefix(name, "XDG_") {
			needed = append(needed, pathsInValue(value)...)
		}
	}
	// Parents come first, so that what they hold needs no rule of its own.
	slices.Sort(needed)
	for _, path := range slices.Compact(needed) {
		r.showHome(path, homedir.SearchInstallation)
	}
	if project != "" && b.enforcer != Off {
		b.openNeighbours(r.homes.Neighbours(project, tools.Files, tools.Links))
	}
}

// openNeighbours shows the paths that the project names, without what their repositories ignore.
func (b *Box) openNeighbours(paths []string) {
	r := &b.rules
	ignored := map[string][]string{"": nil}
	for _, path := range paths {
		resolved := dirs.Real(path)
		if r.At(resolved).Access != view.Hidden {
			r.showHome(path, homedir.SearchNeighbour)
			continue
		}
		repository := r.homes.Repository(resolved)
		if _, asked := ignored[repository]; !asked {
			ignored[repository] = homedir.Ignored(repository)
		}
		// A folder that holds the project too is only where the user keeps other projects.
		holdsIt := func(folder string) bool { return dirs.Within(folder, resolved) && !dirs.Within(folder, r.project) }
		if slices.ContainsFunc(ignored[repository], holdsIt) {
			continue
		}
		r.showHome(path, homedir.SearchNeighbour)
		if r.At(resolved).Access == view.Hidden {
			continue
		}
		b.neighbour = cmp.Or(b.neighbour, resolved)
		r.hideInside(resolved, ignored[repository])
	}
}

// Neighbour returns a path in the home folder that is readable only because the project names it, or "" if there is none.
func (b *Box) Neighbour() string { return b.neighbour }

// pathsInValue returns the absolute paths in a variable's value: a path, a list of them, or a compiler's flags.
func pathsInValue(value string) []string {
	var paths []string
	for _, word := range slices.Concat(filepath.SplitList(value), strings.FieldsFunc(value, isSeparator)) {
		if len(word) > 2 && word[0] == '-' {
			word = word[2:]
		}
		if filepath.IsAbs(word) {
			paths = append(paths, filepath.Clean(word))
		}
	}
	return paths
}

// showHome makes a path readable if it is hidden only for being in the home folder.
// The credentials in its upper folders, of which it searches at most the given number, stay hidden.
func (r *rules) showHome(path string, folders int) {
	if !exists(path) {
		return
	}
	resolved, ok := r.follow(path)
	if !ok || !r.homes.Hold(resolved) || r.homes.IsCommon(resolved) || dirs.Within(resolved, r.project) || slices.Contains(r.opened, resolved) {
		return
	}
	rule := r.At(resolved)
	isHome := rule.Access == view.Hidden && slices.Contains(r.homes, rule.Path)
	if !isHome && !slices.Contains(r.opened, rule.Path) || secret.IsFile(filepath.Base(resolved)) {
		return
	}
	if isHome {
		r.Set(view.Rule{Path: resolved, Access: view.Read})
	}
	// The list is shared with the rules that these were cloned from.
	r.opened = append(slices.Clip(r.opened), resolved)
	r.hideInside(resolved, homedir.Credentials(resolved, folders))
}

// hideInside hides those of the paths that lie inside an opened folder.
func (r *rules) hideInside(folder string, paths []string) {
	for _, path := range paths {
		// A link is judged by what it leads to, and a path that has a rule of its own was named by the user.
		if _, err := os.Readlink(path); err != nil && dirs.Within(folder, path) && r.At(path).Path != path {
			r.Set(view.Rule{Path: path})
		}
	}
}

// allowed reports whether one of the policy's exceptions names a file, or the folder of the tool that it belongs to.
func (b *Box) allowed(path string) bool {
	path = dirs.Real(path)
	named := slices.ContainsFunc(slices.Concat(b.policy.Read, b.policy.Write), func(exception string) bool {
		exception = dirs.Real(exception)
		return dirs.Within(exception, path) && b.rules.homes.Hold(exception) && !b.rules.homes.IsCommon(exception) || exception == path
	})
	return named && b.rules.At(path).Access != view.Hidden
}
