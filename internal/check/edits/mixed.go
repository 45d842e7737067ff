package edits

import (
	"path"
	"strings"

	"github.com/locum/locum/internal/repo/patch"
)

// mixedFile is a file of the code whose test parts the patch changes.
type mixedFile struct {
	*file

	parse parser
}

// findMixed returns the files that must be split by part. It splits each package.json at once.
func (s *separator) findMixed() []mixedFile {
	var mixed []mixedFile
	for _, f := range s.files {
		if f.kind != code || !isReadable(f.Old) || !isReadable(f.New) {
			continue
		}
		if path.Base(f.Path) == "package.json" {
			s.splitPackage(f)
			continue
		}
		parse := s.parserFor(f.Change)
		if parse == nil {
			continue
		}
		before := s.tree.text(f.Old)
		after := s.tree.text(f.New)
		if parse(plain(before)).testText() != parse(plain(after)).testText() {
			f.before = before
			f.after = after
			mixed = append(mixed, mixedFile{f, parse})
		}
	}
	return mixed
}

// parserFor returns nil for a file that cannot have test parts.
func (s *separator) parserFor(c patch.Change) parser {
	name := path.Base(c.Path)
	switch {
	case languageOf(name) == rust:
		return parseRust
	case strings.HasPrefix(name, "vite.config."):
		return parseViteConfig
	case languageOf(name) == javascript:
		return parseInSourceTests
	case !isBuildFile(name):
		return nil
	case name == "pom.xml":
		return parsePOM
	case strings.Contains(name, ".gradle"):
		return parseGradle
	case name == "CMakeLists.txt" || path.Ext(name) == ".cmake":
		return cmakeParser(certainFolder().MatchString(c.Path))
	case name == "Cargo.toml":
		return settingsParser(isCargoTestSetting)
	case name == ".npmrc":
		return settingsParser(isNpmTestSetting)
	case name == "pyproject.toml" || name == "setup.cfg":
		return settingsParser(isPythonTestSetting)
	}
	return s.makefileParser(c)
}

// splitByPart gives the code its new code with the old test parts, and the test edits the reverse.
func (s *separator) splitByPart(f mixedFile, sources sourceLists) {
	before := f.parse(plain(f.before))
	after := f.parse(plain(f.after))
	if f.New == nil {
		s.splitDeleted(f, before)
		return
	}
	// The user's tests are those of the base, wherever the file was then, with the code's new names.
	origin := f.before
	if from := s.renamed.origins[f.Path]; from != nil {
		origin = s.tree.text(from.Old)
	}
	f.followed = s.renamed.follow(f.Path, origin, f.after)
	original := f.parse(plain(f.followed))
	if isBuildFile(f.Path) {
		original = f.parse(sources.follow(original, after))
	}
	if original.testText() == after.testText() {
		return
	}

	switch {
	case original.text == before.text && withoutSpace(before.codeText()) == withoutSpace(after.codeText()):
		f.setCode(version{image: f.Old})
		f.tests = version{image: f.New}
	case f.Old == nil:
		f.setCode(rewritten(f.New, styledLike(f.after, after.withPartsOf(original))))
		f.tests = rewritten(f.New, styledLike(f.after, partsAlone(after)))
	default:
		f.setCode(rewritten(f.New, styledLike(f.after, after.withPartsOf(original))))
		f.tests = rewritten(f.Old, styledLike(f.before, before.withPartsOf(f.parse(ownEdits(before, original, after)))))
	}
}

// ownEdits returns the patched text, with the base's version of each test part that only follows the code.
// Such a part names what the base lacks, so it would not work there.
func ownEdits(before, followed, after *layout) string {
	oldParts := before.partsByKey()
	followedParts := followed.partsByKey()
	var replacements []replacement
	for _, p := range after.parts {
		if old, found := oldParts[p.key]; found && followedParts[p.key].of(followed.text) == p.of(after.text) {
			replacements = append(replacements, replacement{p.span, old.of(before.text)})
		}
	}
	return replaceAll(after.text, replacements)
}

// splitDeleted handles a deleted file that had test parts.
func (s *separator) splitDeleted(f mixedFile, before *layout) {
	if s.renamed.movedAway[f.Path] {
		return
	}
	name := path.Base(f.Path)
	switch {
	case strings.TrimSpace(before.codeText()) == "":
		f.setCode(version{image: f.Old})
		f.tests = version{}
	case languageOf(name) != "":
		// Tests inside a source cannot outlive it, so the code deletes them too.
		f.tests = rewritten(f.Old, styledLike(f.before, before.codeText()))
	case name == "setup.cfg" || name == "pyproject.toml" || name == ".npmrc" || isMakefile(name):
		f.setCode(rewritten(f.Old, styledLike(f.before, partsAlone(before))))
		f.tests = rewritten(f.Old, styledLike(f.before, before.codeText()))
	}
}

// partsAlone returns the text of a file's test parts, without the code around them.
func partsAlone(l *layout) string {
	var b strings.Builder
	for _, p := range l.parts {
		b.WriteString(onItsOwnLine("", p.of(l.text)))
	}
	return b.String()
}
