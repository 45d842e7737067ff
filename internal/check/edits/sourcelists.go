package edits

import (
	"path"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// sourceLists holds the stems of the sources that a patch adds or deletes, which rules that build tests must list.
type sourceLists struct {
	product, newTests map[string]bool
}

func (s *separator) changedSources() sourceLists {
	lists := sourceLists{product: map[string]bool{}, newTests: map[string]bool{}}
	for _, f := range s.files {
		switch {
		case languageOf(f.Path) != cFamily:
		case f.kind == code && (f.Old == nil || f.New == nil):
			lists.product[stem(f.Path)] = true
		case f.kind == testSource && f.Old == nil:
			lists.newTests[stem(f.Path)] = true
		}
	}
	return lists
}

var (
	// buildWord matches a word of a Makefile or of a CMake file.
	buildWord = text.Pattern(`(?:\$\(\w+\)|[^\s()\\])+`)
	linkFlag  = text.Pattern(`^-(l\w+|[IL]\S+|pthread)$`)
)

// follow returns the text of a build file, in which each test part has been told what the new code is built from.
// A part is left as it was if the patch changes it in any other way.
func (s sourceLists) follow(before, after *layout) string {
	newParts := after.partsByKey()
	var replacements []replacement
	for _, old := range before.parts {
		changed, found := newParts[old.key]
		if !found {
			continue
		}
		withoutNewTests := dropWords(changed.of(after.text), func(word string) bool { return s.newTests[stem(word)] })
		if old.onlyLinks || s.withoutProduct(old.of(before.text)) == s.withoutProduct(withoutNewTests) {
			replacements = append(replacements, replacement{old.span, withoutNewTests})
		}
	}
	return replaceAll(before.text, replacements)
}

// withoutProduct returns the words of a part, but for the changed sources and the libraries.
func (s sourceLists) withoutProduct(content string) string {
	content = dropWords(content, func(word string) bool {
		isSource := languageOf(word) == cFamily || path.Ext(word) == ".o"
		return isSource && s.product[stem(word)] || linkFlag().MatchString(word)
	})
	return strings.Join(buildWord().FindAllString(content, -1), " ")
}

func dropWords(content string, unwanted func(word string) bool) string {
	return buildWord().ReplaceAllStringFunc(content, func(word string) string {
		if unwanted(word) {
			return ""
		}
		return word
	})
}
