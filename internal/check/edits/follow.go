package edits

import (
	"path"
	"strings"
)

// maxNameWords bounds the words of a renamed path.
const maxNameWords = 10

// substitution maps old names to new ones. Each new name maps to itself, so that it is not taken for an old one inside it.
type substitution map[string]string

// occurrences returns the places of the names in a line, the longest first where several start alike.
func (sub substitution) occurrences(line string) []span {
	var found []span
	words := wordSpans(line)
	for i := 0; i < len(words); i++ {
		for j := min(i+maxNameWords, len(words)) - 1; j >= i; j-- {
			if place := (span{words[i].start, words[j].end}); sub[place.of(line)] != "" {
				found = append(found, place)
				i = j
			}
		}
	}
	return found
}

// apply substitutes the names in a line, except where keep says so.
func (sub substitution) apply(line string, keep func(span) bool) string {
	var replacements []replacement
	for _, place := range sub.occurrences(line) {
		if keep == nil || !keep(place) {
			replacements = append(replacements, replacement{place, sub[place.of(line)]})
		}
	}
	return replaceAll(line, replacements)
}

// example is how the patch's own version of some tests uses the old names and the new.
type example struct {
	lines map[string]bool
	// bySubstituted finds a line by what it becomes when every name in it is substituted.
	bySubstituted map[string]string
	// uses holds each name that occurs, with the mark before it.
	uses map[string]bool
}

func (sub substitution) exampleOf(content string) example {
	e := example{lines: map[string]bool{}, bySubstituted: map[string]string{}, uses: map[string]bool{}}
	for line := range strings.Lines(plain(content)) {
		line = strings.TrimSpace(line)
		e.lines[line] = true
		for _, place := range sub.occurrences(line) {
			e.uses[useOf(line, place)] = true
		}
		e.bySubstituted[sub.apply(line, nil)] = line
	}
	return e
}

// useOf returns a name with the mark before it, which tells a member or a string from a plain identifier.
func useOf(line string, place span) string {
	if place.start > 0 && strings.IndexByte("./\"'`", line[place.start-1]) >= 0 {
		return line[place.start-1 : place.end]
	}
	return place.of(line)
}

// follow makes the substitutions in the base's version of a file, and changes nothing else.
// The same word may mean other things too, so the example says where the patch left it alone.
func (sub substitution) follow(before string, e example) string {
	var b strings.Builder
	for whole := range strings.Lines(before) {
		line := strings.TrimSpace(strings.TrimPrefix(whole, byteOrderMark))
		substituted := sub.apply(line, nil)
		followed, hasExample := e.bySubstituted[substituted]
		switch {
		case substituted == line || e.lines[line]:
			followed = line
		case !hasExample:
			followed = sub.apply(line, func(place span) bool {
				isPathOutsideString := strings.Contains(sub[place.of(line)], "/") && useOf(line, place) == place.of(line)
				return e.uses[useOf(line, place)] || isPathOutsideString
			})
		}
		b.WriteString(strings.Replace(whole, line, followed, 1))
	}
	return b.String()
}

// follow returns the base's version of a file with the code's renames made in it. After is the patch's version.
func (r renaming) follow(name, before, after string) string {
	sub := r.byLanguage[languageOf(name)]
	if len(sub) == 0 {
		return before
	}
	return sub.follow(before, sub.exampleOf(after))
}

// followRenames makes the code's renames part of the code in the tests too.
// A test file in which the patch does no more than that has no test edits.
func (s *separator) followRenames() {
	added := map[string]*file{}
	addedText := map[language][]string{}
	for _, f := range s.files {
		f.followed = f.before
		if f.Old == nil && f.kind != code {
			added[f.Path] = f
			addedText[languageOf(f.Path)] = append(addedText[languageOf(f.Path)], f.after)
		}
	}
	examples := map[language]example{}
	for lang, sub := range s.renamed.byLanguage {
		examples[lang] = sub.exampleOf(strings.Join(addedText[lang], "\n"))
	}

	for _, f := range s.files {
		switch {
		case f.kind == code || f.Old == nil:
		case f.New != nil:
			s.followInto(f, f, s.renamed.follow(f.Path, f.before, f.after))
		case added[s.renamed.newPlace(f.Path)] != nil:
			// The test has moved with the folder of its code, and could not run where it was.
			moved := added[s.renamed.newPlace(f.Path)]
			s.followInto(f, moved, s.renamed.follow(f.Path, f.before, moved.after))
		default:
			// A deleted test may live on in a new file, which shows how to follow the renames.
			lang := languageOf(f.Path)
			s.followInto(f, f, s.renamed.byLanguage[lang].follow(f.before, examples[lang]))
		}
	}
}

// followInto gives the code a test file of the base, as followed spells it, at the path of to.
func (s *separator) followInto(from, to *file, followed string) {
	from.followed = followed
	if from == to && followed == from.before {
		return
	}
	from.setCode(version{})
	isUnchanged := to.New != nil && to.New.Mode == from.Old.Mode &&
		(to.New.Hash == from.Old.Hash || followed != from.before && followed == to.after)
	switch {
	case isUnchanged:
		from.tests = version{image: from.Old}
		to.tests = version{image: to.Old}
		to.setCode(version{image: to.New})
	case followed == from.before:
		to.setCode(version{image: from.Old})
	default:
		to.setCode(rewritten(from.Old, followed))
	}
}

// newPlace returns where a file would be had it moved with the nearest folder above it that has, or "".
func (r renaming) newPlace(name string) string {
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if to, moved := r.folders[folder]; moved {
			return path.Join(to, strings.TrimPrefix(name, folder))
		}
	}
	return ""
}
