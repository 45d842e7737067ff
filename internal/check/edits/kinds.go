package edits

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/util/text"
)

// kind says what a file is for, taken as a whole.
type kind int

const (
	// code is the product, and whatever else does not serve the tests. It may have test parts inside.
	code kind = iota
	// testSource is a test, a helper, or a script that a check starts.
	testSource
	// testData is a fixture, a snapshot or an expected output.
	testData
	// testSettings decide which tests run, and how.
	testSettings
)

func (s *separator) kindOf(ctx context.Context, c patch.Change) kind {
	switch {
	case fixture().MatchString(c.Path):
		return testData
	case runnerSettings().MatchString(c.Path), c.Old == nil && s.takesOver(c.Path):
		return testSettings
	case isBuildFile(c.Path):
		return s.kindOfBuildFile(c)
	case c.Old == nil && s.Plan.UseOf(c.Path) != check.Unused:
		// The checks would read this file if it were there, though no line names it.
		return testSettings
	case !s.servesTests(ctx, c) && !s.isCheckScript(c):
		return code
	case isNamedLikeTest(c.Path), path.Base(c.Path) == "__init__.py":
		return testSource
	case languageOf(c.Path) == "" || dataFolder().MatchString(c.Path):
		return testData
	}
	return testSource
}

// takesOver reports whether a new file would stand in for a test runner, or for a make target that a check runs.
func (s *separator) takesOver(name string) bool {
	for at := name; at != "."; at = path.Dir(at) {
		if s.Plan.SatisfiesTarget(at) {
			return true
		}
	}
	match := runnerModule().FindStringSubmatch(name)
	if match == nil {
		return false
	}
	// Inside a package, such a module has a longer name, and shadows nothing.
	folder := match[1]
	if languageOf(name) == ruby {
		return folder == "" || path.Base(folder) == "lib"
	}
	return folder == "" || !s.tree.has(patched, folder+"__init__.py")
}

var (
	buildFile = text.Pattern(`(^|/)(package\.json|pyproject\.toml|setup\.cfg|Cargo\.toml|\.npmrc|(GNUm|[Mm])akefile|[^/]*\.(mk|cmake)|CMakeLists\.txt|` +
		`pom\.xml|[^/]*\.gradle(\.kts)?|vite\.config\.\w+)$`)
	dependencyList = text.Pattern(`(^|/)([^/]*(requirements|constraints)[^/]*\.(txt|in)|requirements/[^/]*|[^/]*[.-]lock(\.\w+|b)?|go\.(mod|sum)|Gemfile|setup\.py)$`)
)

// isBuildFile reports whether a file says how to build the product, and perhaps how to test it too.
func isBuildFile(name string) bool { return buildFile().MatchString(name) }

// kindOfBuildFile returns code for a build file that is to be split by part.
func (s *separator) kindOfBuildFile(c patch.Change) kind {
	switch {
	case certainFolder().MatchString(c.Path) && dataFolder().MatchString(c.Path):
		return testData
	case isMakefile(c.Path) && c.Old == nil && s.Plan.UseOf(c.Path) != check.Unused && s.hasMakefileBeside(c.Path):
		// Make prefers this new file to the one that the base has.
		return testSettings
	case !isReadable(c.Old) || !isReadable(c.New):
		return testSettings
	}
	return code
}

func isMakefile(name string) bool { return strings.HasSuffix(strings.ToLower(name), "makefile") }

func (s *separator) hasMakefileBeside(name string) bool {
	return slices.ContainsFunc([]string{"makefile", "Makefile"}, func(other string) bool {
		return s.tree.has(base, path.Join(path.Dir(name), other))
	})
}

// servesTests reports whether a file is a test, or is there for the tests' sake.
func (s *separator) servesTests(ctx context.Context, c patch.Change) bool {
	lang := languageOf(c.Path)
	switch {
	case dependencyList().MatchString(c.Path) && !dataFolder().MatchString(c.Path):
		return false
	case certainTest().MatchString(c.Path):
		return true
	case strings.Contains("/"+c.Path, "/src/main/"):
		return false
	case lang != golang && certainFolder().MatchString(c.Path):
		return true
	case isDocument(c.Path) && !dataFolder().MatchString(c.Path):
		return false
	case lang == rust:
		return s.tree.isRustTestModule(sideOf(c), c.Path)
	}
	return s.isHelper(ctx, c)
}

var (
	// checkScriptName matches a file whose own name says that it checks something.
	checkScriptName = text.Pattern(`(?i)(^|[^a-z])((run|self|unit|smoke)?tests?|specs?|checks?|lint|verify|validate|assert|expect(ed)?|ci)($|[^a-z])`)
	toolFolder      = text.Pattern(`(^|/)(\.?ci|scripts?|hack|tools)/`)
	startsRunner    = text.Pattern(`\b(pytest|unittest|node:test|jest|vitest|mocha|rspec|minitest|ctest|bats|(go|cargo|npm|make|bun) test|node --test)\b`)
)

// isCheckScript reports whether a check starts or reads a file in order to judge the code, and not as the code to be judged.
func (s *separator) isCheckScript(c patch.Change) bool {
	use := s.Plan.UseOf(c.Path)
	if use == check.Unused || dependencyList().MatchString(c.Path) {
		return false
	}
	content := s.tree.text(c.Old)
	lang := languageOf(c.Path)
	if lang == "" && !strings.HasPrefix(content, "#!") {
		// Documents are what a check inspects. Other data is its settings, its input or its expected output.
		return !isDocument(c.Path)
	}
	if checkScriptName().MatchString(path.Base(c.Path)) || startsRunner().MatchString(content) {
		return true
	}
	firstLine, _, _ := strings.Cut(content, "\n")
	isShell := lang == shell || lang == "" && strings.Contains(firstLine, "sh")
	return use == check.Trusted && (isShell || toolFolder().MatchString(c.Path))
}
