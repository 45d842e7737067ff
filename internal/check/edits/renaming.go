package edits

import (
	"context"
	"path"
	"slices"
	"strings"
)

// renaming is what the code has renamed: each old name is gone from it, and each new one is new.
type renaming struct {
	// byLanguage holds the identifiers, modules and paths, spelled as the tests of each language spell them.
	byLanguage map[language]substitution
	// origins maps the new path of a source that has moved to its deletion, and movedAway holds the old paths.
	origins   map[string]*file
	movedAway map[string]bool
	// folders maps each folder that all code has left to the one that it went to.
	folders map[string]string
}

// source is a changed source of the product.
type source struct {
	*file

	oldText, newText string
}

// findRenaming looks for renames only if the patch changes a test of the base, which might follow one.
func (s *separator) findRenaming(ctx context.Context) renaming {
	r := renaming{byLanguage: map[language]substitution{}, origins: map[string]*file{}, movedAway: map[string]bool{}, folders: map[string]string{}}
	if !slices.ContainsFunc(s.files, func(f *file) bool { return f.before != "" }) {
		return r
	}
	sources := map[language][]source{}
	for _, f := range s.files {
		if lang := languageOf(f.Path); f.kind == code && lang != "" {
			sources[lang] = append(sources[lang], source{f, plain(s.tree.text(f.Old)), plain(s.tree.text(f.New))})
		}
	}
	for lang, changed := range sources {
		names := nameChanges{}
		for _, moved := range movedSources(changed) {
			r.origins[moved.to.Path] = moved.from
			r.movedAway[moved.from.Path] = true
			from := path.Dir(moved.from.Path)
			if from != "." && !s.tree.hasProductIn(from) {
				r.folders[from] = path.Dir(moved.to.Path)
			}
			// Go imports folders, and other languages files.
			if lang != golang {
				names.addPath(lang, withoutExtension(moved.from.Path), withoutExtension(moved.to.Path))
			} else if r.folders[from] != "" {
				names.addPath(lang, from, r.folders[from])
			}
		}
		for old, renamed := range s.renamedIdentifiers(ctx, lang, changed) {
			names.add(old, renamed)
		}
		r.byLanguage[lang] = names.substitution()
	}
	return r
}

type movedSource struct{ from, to *file }

// movedSources pairs deleted sources with added ones that mostly retain their text, or failing that their name.
func movedSources(changed []source) []movedSource {
	var deleted, added []testCase
	byPath := map[string]*file{}
	for _, s := range changed {
		byPath[s.Path] = s.file
		if s.New == nil {
			deleted = append(deleted, testCase{file: s.Path, label: path.Base(s.Path), lines: tellingLines(strings.Split(s.oldText, "\n"))})
		} else if s.Old == nil {
			added = append(added, testCase{file: s.Path, label: path.Base(s.Path), lines: tellingLines(strings.Split(s.newText, "\n"))})
		}
	}
	moves := pairCases(deleted, added)
	if len(moves) == 0 && len(deleted) == 1 && len(added) == 1 && deleted[0].label == added[0].label {
		moves = []move{{deleted[0], added[0]}}
	}
	var moved []movedSource
	for _, m := range moves {
		moved = append(moved, movedSource{byPath[m.from.file], byPath[m.to.file]})
	}
	return moved
}

// nameChanges maps old names to new ones. A name that seems to have become two others maps to "".
type nameChanges map[string]string

func (n nameChanges) add(old, renamed string) {
	if known, found := n[old]; found && known != renamed {
		renamed = ""
	}
	n[old] = renamed
}

// addPath adds the part in which a module's two paths differ, as a language's imports spell it.
func (n nameChanges) addPath(lang language, oldPath, newPath string) {
	from := moduleParts(oldPath)
	to := moduleParts(newPath)
	if lang == python && len(from) > 1 && len(to) > 1 {
		spell := func(parts []string) string {
			last := len(parts) - 1
			return strings.TrimPrefix(strings.Join(parts[:last], "."), "src.") + " import " + parts[last]
		}
		n.add(spell(from), spell(to))
	}
	for len(from) > 1 && len(to) > 1 && from[0] == to[0] {
		from = from[1:]
		to = to[1:]
	}
	for len(from) > 1 && len(to) > 1 && from[len(from)-1] == to[len(to)-1] {
		from = from[:len(from)-1]
		to = to[:len(to)-1]
	}
	separator := "/"
	switch lang {
	case python, jvm:
		separator = "."
	case rust:
		separator = "::"
	}
	n.add(strings.Join(from, separator), strings.Join(to, separator))
}

// moduleParts splits a module's path, without the name of a file that stands for its folder.
func moduleParts(module string) []string {
	parts := strings.Split(module, "/")
	if last := len(parts) - 1; last > 0 && slices.Contains([]string{"__init__", "mod", "index"}, parts[last]) {
		return parts[:last]
	}
	return parts
}

func (n nameChanges) substitution() substitution {
	sub := substitution{}
	for old, renamed := range n {
		if renamed == "" || renamed == old {
			continue
		}
		sub[old] = renamed
		if n[renamed] == "" {
			sub[renamed] = renamed
		}
	}
	return sub
}
