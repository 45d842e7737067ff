package edits

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// Each of these matches a masked line that declares a name, which is its first group to take part.
var (
	definition = text.Pattern(`\b(?:def(?:\s+self\.|\s)|func\s*\([^)]*\)|(?:func|fn|fun|function\*?|class|class_name|struct|enum|trait|interface|module|mod|signal|define)\s)\s*(\w+)`)
	global     = text.Pattern(`^(?:(?:export|pub|pub\(crate\))\s+)?(?:(?:const|let|var|val|static)\s+(\w+)\s*[:=]|(?:type|package)\s+(\w+))|` +
		`^(?:(?:module\.)?exports\.)?(\w+)\s*(?::[^=]*)?=[^=]|^(\w+)\(\)\s*\{`)
	// typedFunction is for the languages in which no keyword starts a function or a method.
	typedFunction = text.Pattern(`^\s*(?:[\w<>\[\],*&:]+\s+[*&]*)*(\w+)\s*\([^()]*\)[\w\s:<>\[\],]*\{|^(?:[\w<>,*&:]+\s+[*&]*)+(\w+)\s*\([^()]*\)$`)
	field         = text.Pattern(`^\s+(?:self\.|this\.|@|(?:pub|const|let|var|val|static|readonly)\s+)?(\w+)\s*(?::\s*[^\s:=]|=[^=])|` +
		`^\s+(?:(?:public|private|protected|static|final)\s+)+[\w<>\[\]]+\s+(\w+)\s*[=;]`)
	goField   = text.Pattern(`^(?:\s+|var |const )(\w+)\s+[\w*\[]`)
	variant   = text.Pattern(`^\s+([A-Z]\w*)\s*(?:[,({].*)?$`)
	parameter = text.Pattern(`[(,]\s*(\w+)\s*(?:[:=][^,()]*)?`)
)

// declarations returns the names that a masked source defines. With members, those inside types and signatures count too.
func declarations(masked string, lang language, withMembers bool) map[string]bool {
	patterns := []*regexp.Regexp{definition(), global()}
	if lang == cFamily || lang == jvm || lang == javascript {
		patterns = append(patterns, typedFunction())
	}
	if withMembers {
		patterns = append(patterns, field())
	}
	if withMembers && lang == golang {
		patterns = append(patterns, goField())
	}

	names := map[string]bool{}
	note := func(line string, match []int) {
		if name, found := firstGroup(match); found {
			names[name.of(line)] = true
		}
	}
	enumIndent := -1
	for line := range strings.Lines(masked) {
		line = strings.TrimRight(line, " \t\r\n")
		if line == "" {
			continue
		}
		for _, pattern := range patterns {
			note(line, pattern.FindStringSubmatchIndex(line))
		}
		switch {
		case !withMembers:
		case strings.Contains(line, "enum ") || line == "const (":
			enumIndent = indentOf(line)
		case indentOf(line) <= enumIndent:
			enumIndent = -1
		case enumIndent >= 0:
			note(line, variant().FindStringSubmatchIndex(line))
		case strings.Contains(line, "def "):
			for _, match := range parameter().FindAllStringSubmatchIndex(line, -1) {
				note(line, match)
			}
		}
	}
	return names
}

// renamedIdentifiers returns the identifiers that the code of one language has renamed.
// Only names that the code itself declares count, so that trading one value or one library's error for another is no rename.
func (s *separator) renamedIdentifiers(ctx context.Context, lang language, changed []source) map[string]string {
	var oldCode, newCode strings.Builder
	for _, f := range changed {
		oldCode.WriteString(maskedCode(f.oldText, lang) + "\n")
		newCode.WriteString(maskedCode(f.newText, lang) + "\n")
	}
	before := declarations(oldCode.String(), lang, true)
	after := declarations(newCode.String(), lang, true)
	gone := maps.Clone(before)
	maps.DeleteFunc(gone, func(name string, _ bool) bool { return after[name] || isKeyword(name) })
	fresh := maps.Clone(after)
	maps.DeleteFunc(fresh, func(name string, _ bool) bool { return before[name] || isKeyword(name) })
	if len(gone) == 0 || len(fresh) == 0 {
		return nil
	}

	// The tests say best which name took the place of which. The code's own lines add what they leave open.
	var oldTests, newTests strings.Builder
	for _, f := range s.files {
		if languageOf(f.Path) == lang {
			oldTests.WriteString(f.before + "\n")
			newTests.WriteString(f.after + "\n")
		}
	}
	renamed := pairNames(oldCode.String(), newCode.String(), gone, fresh)
	maps.Copy(renamed, pairNames(oldTests.String(), newTests.String(), gone, fresh))
	inTests := wordsOf(oldTests.String())
	maps.DeleteFunc(renamed, func(old, _ string) bool { return !inTests[old] })
	s.dropNamesDefinedElsewhere(ctx, lang, renamed)
	return renamed
}

func isKeyword(name string) bool {
	return slices.Contains([]string{"if", "else", "elif", "for", "while", "switch", "case", "catch", "return", "raise", "throw", "not", "assert", "await", "self"}, name)
}

// maskedCode returns a source without its test parts, its comments and its strings.
func maskedCode(content string, lang language) string {
	if lang == rust {
		content = parseRust(content).codeText()
	}
	return mask(content, lang)
}

func wordsOf(content string) map[string]bool {
	words := map[string]bool{}
	for _, place := range wordSpans(content) {
		words[place.of(content)] = true
	}
	return words
}

// pairNames finds lines that are the same but for gone names before and fresh names after, and pairs those names.
// Lines of the same shape are paired in their order.
func pairNames(before, after string, gone, fresh map[string]bool) nameChanges {
	waiting := map[string][][]string{}
	for line := range strings.Lines(after) {
		if shape, names := shapeOf(line, fresh); names != nil {
			waiting[shape] = append(waiting[shape], names)
		}
	}
	pairs := nameChanges{}
	for line := range strings.Lines(before) {
		shape, names := shapeOf(line, gone)
		if names == nil || len(waiting[shape]) == 0 {
			continue
		}
		for i, renamed := range waiting[shape][0][:min(len(names), len(waiting[shape][0]))] {
			pairs.add(names[i], renamed)
		}
		waiting[shape] = waiting[shape][1:]
	}
	maps.DeleteFunc(pairs, func(_, renamed string) bool { return renamed == "" })
	return pairs
}

// shapeOf returns a line with a mark in place of each of the wanted names, and those names.
func shapeOf(line string, wanted map[string]bool) (shape string, names []string) {
	var marks []replacement
	for _, place := range wordSpans(line) {
		if wanted[place.of(line)] {
			names = append(names, place.of(line))
			marks = append(marks, replacement{place, "\x00"})
		}
	}
	if names == nil {
		return "", nil
	}
	return withoutSpace(replaceAll(line, marks)), names
}

// dropNamesDefinedElsewhere takes out the pairs with a name that a source outside the patch defines:
// then the old name is not gone, or the new one is not new.
func (s *separator) dropNamesDefinedElsewhere(ctx context.Context, lang language, renamed map[string]string) {
	if len(renamed) == 0 {
		return
	}
	involved := map[string]bool{}
	for old, name := range renamed {
		involved[old] = true
		involved[name] = true
	}
	defined := map[string]bool{}
	for _, name := range s.tree.sourceFiles(ctx) {
		if _, isChanged := s.Patch.Find(name); isChanged || languageOf(name) != lang || !looksLikeProduct(name) || ctx.Err() != nil {
			continue
		}
		content := plain(s.tree.read(base, name))
		if slices.ContainsFunc(wordSpans(content), func(place span) bool { return involved[place.of(content)] }) {
			maps.Copy(defined, declarations(maskedCode(content, lang), lang, false))
		}
	}
	maps.DeleteFunc(renamed, func(old, name string) bool { return defined[old] || defined[name] })
}
