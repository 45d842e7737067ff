package edits

import (
	"path"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// language is a family of source files that import one another.
type language string

const (
	golang     language = "go"
	python     language = "python"
	javascript language = "javascript"
	rust       language = "rust"
	cFamily    language = "c"
	ruby       language = "ruby"
	jvm        language = "jvm"
	shell      language = "shell"
	gdscript   language = "gdscript"
	// otherLanguage is for sources whose tests are known by their names alone.
	otherLanguage language = "other"
)

// languageOf returns "" for a file that is no source.
func languageOf(name string) language {
	switch path.Ext(name) {
	case ".go":
		return golang
	case ".py":
		return python
	case ".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx", ".cts", ".mts", ".vue", ".svelte":
		return javascript
	case ".rs":
		return rust
	case ".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp":
		return cFamily
	case ".rb":
		return ruby
	case ".java", ".kt", ".groovy", ".scala":
		return jvm
	case ".sh", ".bash", ".bats":
		return shell
	case ".gd":
		return gdscript
	case ".cs", ".php", ".swift", ".lua", ".ex", ".exs", ".dart", ".pl", ".t":
		return otherLanguage
	}
	return ""
}

var (
	// certainTest matches the names that only tests have.
	certainTest = text.Pattern(`(_test\.go|\.(test|spec|test-d|cy)\.[cm]?[jt]sx?|_spec\.rb|\.bats)$`)
	// likelyTest matches the stems that tests have, and now and then a part of the product.
	likelyTest = text.Pattern(`^tests?([_.-]|$)|[_.-](unit)?tests?$`)
	// testClass matches the stems of tests in languages that name a file after its class.
	testClass = text.Pattern(`^Test[A-Z]|.(Tests?|TestCase)$`)

	// certainFolder matches a path in a folder that holds nothing but tests and what they need.
	certainFolder = text.Pattern(`^[Tt]est/|(^|/)([Tt]ests|__tests?__|src/(test|testFixtures|[a-z]+Test)|addons/(gut|gdUnit4))/`)
	// likelyFolder matches the name of a folder that usually holds tests or their helpers.
	likelyFolder = text.Pattern(`(?i)^(tests?|specs?|e2e|testing|testsuite|(unit|integration|functional)[_-]?tests?)$`)
	// helperName matches a file's stem, or a folder's name, that says that it serves tests.
	helperName = text.Pattern(`(?i)^_?((test(ing)?|spec|rails)[_.-]?(utils?|helpers?|support|lib|kit|tools|setup|env|common)|setup[_.-]?tests?|testing|mocks?|fakes)$`)
	// productFolder matches a path where build tools look for the product.
	productFolder = text.Pattern(`(^|/)(src|lib|app)/`)

	// fixture matches data that only tests read.
	fixture = text.Pattern(`(^|/)(test[_-]?(data|fixtures)|__(\w*snapshots|fixtures)__)/|\.(snap|golden|ambr|snapshot)$|\.approved\.\w+$`)
	// dataFolder matches a path in a folder whose sources are a test's input, and are not run.
	dataFolder = text.Pattern(`(^|/)(fixtures?|golden|snapshots)/`)

	// runnerSettings matches the files that a test runner reads without being told to.
	runnerSettings = text.Pattern(`(^|/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py|\.coveragerc|(site|user)customize(\.py|/__init__\.py)|` +
		`(jest|vitest|playwright|karma|ava|cypress)[\w.-]*\.(config|conf|setup|workspace)\.\w+|\.(mocharc|c8rc|nycrc|taprc)(\.\w+)?|mocha\.opts|bunfig\.toml|` +
		`\.cargo/config(\.toml)?|\.config/nextest\.toml|go\.work|\.locum/config\.yaml|\.rspec(-local)?|\.gdignore|\.gutconfig\.json|phpunit\.xml(\.dist)?|` +
		`CTest(Testfile|Config|Custom)\.cmake(\.in)?|\.mvn/(maven|jvm)\.config|junit-platform\.properties|testng\.xml)$|(^|/)(__mocks__|node_modules/\.bin)/`)
	// runnerModule matches a module that would be loaded in place of a test runner. Its group is the folder that holds it.
	runnerModule = text.Pattern(`^(.*/)?(?:(?:_?pytest|unittest|pluggy|doctest|tox|nose2)(?:\.py|/__(?:init|main)__\.py)|` +
		`node_modules/(?:jest|vitest|mocha|chai|expect)/.*|(?:rspec|minitest)(?:/autorun|/core)?\.rb)$`)
)

func isDocument(name string) bool { return path.Ext(name) == ".md" || path.Ext(name) == ".rst" }

// isNamedLikeTest reports whether a source file's own name is that of a test.
func isNamedLikeTest(name string) bool {
	switch lang := languageOf(name); {
	case lang == "":
		return false
	case certainTest().MatchString(name):
		return true
	case lang == golang:
		return false
	case lang == jvm || lang == otherLanguage || lang == cFamily || lang == gdscript:
		return testClass().MatchString(stem(name)) || likelyTest().MatchString(stem(name))
	}
	return likelyTest().MatchString(stem(name))
}

// likelyTestFolder returns the outermost folder above a file that is named as if it served tests, or "".
func likelyTestFolder(name string) string {
	folders := strings.Split(path.Dir(name), "/")
	for i, folder := range folders {
		if !likelyFolder().MatchString(folder) && !helperName().MatchString(folder) {
			continue
		}
		found := strings.Join(folders[:i+1], "/")
		// Among the product's sources, a "spec" is a specification.
		if isSpecFolder(found) && (languageOf(name) == golang || productFolder().MatchString(found)) {
			continue
		}
		return found
	}
	return ""
}

func isSpecFolder(folder string) bool {
	return strings.HasPrefix(strings.ToLower(path.Base(folder)), "spec")
}

// looksLikeProduct reports whether nothing in a path suggests that it serves tests.
func looksLikeProduct(name string) bool {
	return !isNamedLikeTest(name) && likelyTestFolder(name) == "" && !helperName().MatchString(stem(name)) &&
		!certainFolder().MatchString(name) && !fixture().MatchString(name) && !runnerSettings().MatchString(name)
}

var testAffix = text.Pattern(`^[Tt]est[_-]?|[_.-]?([Tt]ests?|[Ss]pec)$`)

// subjectOf returns the stem of the file that a test is named after.
func subjectOf(test string) string { return testAffix().ReplaceAllString(stem(test), "") }
