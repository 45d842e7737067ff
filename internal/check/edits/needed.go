package edits

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

var (
	// expectedOutput matches data that says what a test should get, where other data says what to give it.
	expectedOutput = text.Pattern(`(?i)(^|[^a-z])(snap(shots?)?|ambr|golden|expect(ed|ations?)?|want|approved|baselines?|out(puts?)?|std(out|err)|skip(s|list)?|xfail)($|[^a-z])`)
	// roleWord matches the words that tell the files of one case apart.
	roleWord = text.Pattern(`(?i)(^|[_-])(golden|expect(ed)?|want|approved|in(put)?|out(put)?|std(out|err))($|[_-])`)
)

// keepNeededFiles gives the original tests the added files that alter none of them, and that they may need.
func (s *separator) keepNeededFiles() {
	newCases := map[string]bool{}
	// builtWords are those of the build files, and namedWords those of the new tests that a check names.
	builtWords := map[string]bool{}
	namedWords := map[string]bool{}
	for _, f := range s.files {
		if f.Old == nil && f.kind == testData && !expectedOutput().MatchString(f.Path) {
			newCases[caseOf(f.Path)] = true
		}
		if f.kind == code && isBuildFile(f.Path) {
			maps.Copy(builtWords, wordsOf(s.textOf(f.original)))
		}
		if f.Old == nil && f.kind == testSource && s.isNamed(f.Path) {
			maps.Copy(namedWords, wordsOf(f.after))
		}
	}
	for _, f := range s.files {
		if f.Old != nil || f.kind == code || f.original.image != nil {
			continue
		}
		// A test that runs every input in a folder needs the expected output of a new input too.
		isHarmlessData := f.kind == testData && (!expectedOutput().MatchString(f.Path) || newCases[caseOf(f.Path)])
		isBuilt := f.kind == testSource && languageOf(f.Path) == cFamily && builtWords[stem(f.Path)]
		isImported := f.kind == testSource && !isNamedLikeTest(f.Path) && namedWords[stem(f.Path)]
		isNamed := s.isNamed(f.Path) && !s.takesOver(f.Path)
		if isHarmlessData || isBuilt || isImported || isNamed {
			f.original = version{image: f.New}
		}
	}
	s.dropDataWithoutItsSource()
}

// dropDataWithoutItsSource takes back the added data that loads an added test source which is left out, as a Godot scene
// loads its script. Alone it would be broken.
func (s *separator) dropDataWithoutItsSource() {
	leftOut := map[string]bool{}
	for _, f := range s.files {
		if f.Old == nil && f.kind == testSource && f.original.image == nil {
			leftOut[path.Base(f.Path)] = true
		}
	}
	if len(leftOut) == 0 {
		return
	}
	for _, f := range s.files {
		if f.Old != nil || f.kind != testData || f.original.image == nil || s.isNamed(f.Path) {
			continue
		}
		names := strings.FieldsFunc(s.tree.text(f.New), func(r rune) bool { return r == '/' || !text.InName(r) })
		if slices.ContainsFunc(names, func(name string) bool { return leftOut[name] }) {
			f.original = version{}
		}
	}
}

// isNamed reports whether a check's line names a new file, or a new folder that holds it.
func (s *separator) isNamed(name string) bool {
	for at := name; at != "."; at = path.Dir(at) {
		if s.Plan.Awaits(at) {
			return true
		}
	}
	return false
}

// caseOf returns what an input and its expected output have in common: their name, or else their folder.
func caseOf(name string) string {
	first, _, _ := strings.Cut(path.Base(name), ".")
	if own := roleWord().ReplaceAllString(first, ""); own != "" {
		return own
	}
	return path.Dir(name) + "/"
}

func (s *separator) textOf(v version) string {
	if v.isNew {
		return v.text
	}
	return s.tree.text(v.image)
}

// Deleted returns the test files that are gone, sorted. One that has only moved, and would still be run, is not.
func (s *Split) Deleted() []string {
	type arrival struct {
		content     string
		isTestNamed bool
	}
	arrivalOf := func(name, content string) arrival {
		return arrival{withoutSpace(content), isNamedLikeTest(name) && !passedOver().MatchString(name)}
	}
	arrived := map[arrival]bool{}
	for _, f := range s.files {
		if f.Old == nil && f.kind == testSource {
			arrived[arrivalOf(f.Path, f.after)] = true
		}
	}
	var deleted []string
	for _, f := range s.files {
		if f.New != nil || f.kind != testSource || !f.hasTestEdits() {
			continue
		}
		if !arrived[arrivalOf(f.Path, f.followed)] {
			deleted = append(deleted, f.Path)
		}
	}
	return deleted
}

// passedOver matches a path that test runners do not look at.
var passedOver = text.Pattern(`(^|/)[._][^_]`)
