package check

import (
	"path"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

var (
	testName = text.Pattern(`(^|/)(tests?[_.-][^/]*\.(py|sh|rb|c|cc|cpp|gd|lua|[cm]?[jt]s)|tests?\.(py|sh|rs|c|[cm]?[jt]s)|` +
		`[^/]*[_.-](tests?|spec)\.(go|py|sh|rb|rs|c|cc|cpp|gd|lua|exs|dart|[cm]?[jt]sx?)|[^/]*Tests?\.(java|kt|cs|php|swift)|[^/]*\.bats)$`)
	testFolder = text.Pattern(`(?i)(^|/)(tests?|spec|__tests__|__snapshots__|testdata|e2e)/`)
	// runByFolder matches the languages whose runners take any file in a test folder. Go and pytest go by the name alone.
	runByFolder = text.Pattern(`\.([cm]?[jt]sx?|rs|java|kt)$`)
	// programName matches the languages in which a test is often a whole program.
	programName = text.Pattern(`\.(sh|bash|c|cc|cpp)$`)
	// unrunFolder is one that test runners pass over, or a file that Go does.
	unrunFolder = text.Pattern(`(^|/)((testdata|fixtures|node_modules|[._][^/_][^/]*)/|[._][^/]*\.go$)`)
)

func isTestFile(name string) bool {
	return testName().MatchString(name) || testFolder().MatchString(name)
}

// mayHoldTests adds Rust's sources, which keep their tests inside.
func mayHoldTests(name string) bool { return isTestFile(name) || path.Ext(name) == ".rs" }

// isRun reports whether a runner would find the cases in a file that may hold tests.
func isRun(name string) bool {
	return !unrunFolder().MatchString(name) && (testName().MatchString(name) || runByFolder().MatchString(name))
}

// isRunLike reports whether a runner that finds the file at from would also find it at to.
func isRunLike(from, to string) bool {
	return mayHoldTests(to) && path.Ext(from) == path.Ext(to) &&
		(testName().MatchString(to) || !testName().MatchString(from)) &&
		(unrunFolder().MatchString(from) || !unrunFolder().MatchString(to))
}

// A patch can hold a million lines of tests, so each pattern is anchored, or waits for a plain search to succeed.
var (
	// caseStart's one matching group is the name of a test case, or of a group of them.
	caseStart = text.Pattern(`^(?:func\s+((?:Test|Fuzz|Example|test_)\w*)\s*\(|func\s+\([^)]*\)\s+(Test\w*)\(|(?:async\s+)?def\s+(test\w*)|class\s+(Test\w*)|` +
		`(?:await\s+)?(?:[xf]?(?:it|test|describe|suite)(?:\.\w+)*|t\.Run|t\.test|@test)[\s(]+(?:"([^"]*)"|'([^']*)'|` + "`([^`]*)`" + `))`)
	// testAttribute makes a case of the next function.
	testAttribute = text.Pattern(`^(#\[(\w+::)*(rs)?test\b|@(Parameterized)?Test\b)`)
	functionName  = text.Pattern(`\b(?:fn|void|fun)\s+(\w+)`)

	skipHints = []string{"kip", "xfail", ".fail", "Failure", "todo", "fixme", "build", "xit", "xtest", "xdescribe", "__test__", "#[", "@"}
	skipMark  = text.Pattern(`\b[tbf]\.Skip(f|Now)?\(|^//\s*(go:|\+)build\b|\bmark\.(skip|xfail)|\b(pytest|unittest|self)\.(skip|xfail|importorskip|expectedFailure)|` +
		`^@skip|\bSkipTest\b|\b__test__\s*=\s*False|\b(it|test|describe|suite|t|this)\.(skip|todo|failing|fails|fixme)|^x(it|test|describe)\b|` +
		`\b(skip|todo):\s*(true|["'])|#\[(ignore|should_panic|cfg\((any\(\)|false))|^@(Disabled|Ignore)\b|^exit 0$|\b(os\.Exit|sys\.exit|process\.exit)\(0?\)`)
	// focusMark makes a runner skip every other case, so it counts even on a new one.
	focusMark = text.Pattern(`^(f(it|describe)\(|(it|test|describe|suite)\.only\b)`)

	assertionMarks = []string{"assert", "require.", "expect(", "expect.", "t.Error", "t.Fatal", "t.Fail", "pytest.raises"}
	startsTests    = text.Pattern(`\.Run\(\)|\(m[,)]`)
)

// suite is what some source text holds in the way of tests, judged line by line.
type suite struct {
	cases map[string]int
	// skips counts the ways of not running, by case. Those outside any case are under "".
	skips      map[string]int
	assertions int
	// loose counts the assertions outside any case, which is where a plain script or C program has them.
	loose int
	// runsNothing is a Go TestMain that never starts its package's tests.
	runsNothing bool
}

func newSuite() suite { return suite{cases: map[string]int{}, skips: map[string]int{}} }

func (s *suite) add(other suite) {
	for name, n := range other.cases {
		s.cases[name] += n
		s.skips[name] += other.skips[name]
	}
	s.assertions += other.assertions
	s.loose += other.loose
}

func parseSuite(source string) suite {
	r := suiteReader{suite: newSuite()}
	inComment := false
	for raw := range strings.Lines(source) {
		line := strings.TrimSpace(raw)
		if inComment || strings.HasPrefix(line, "/*") {
			inComment = !strings.Contains(line, "*/")
		} else if line != "" && !strings.HasPrefix(line, "# ") && !strings.HasPrefix(line, "// ") {
			r.read(line, strings.IndexByte(raw, line[0]))
		}
	}
	r.runsNothing = r.cases["TestMain"] > 0 && !startsTests().MatchString(source)
	delete(r.cases, "")
	delete(r.cases, "TestMain")
	return r.suite
}

type suiteReader struct {
	suite

	current    string // the case being read
	bodyIndent int    // that of its first statement
	marked     bool   // by a testAttribute
	// pendingSkips wait through decorators, which belong to the case that follows.
	pendingSkips int
}

func (r *suiteReader) read(line string, indent int) {
	if containsAny(line, skipHints) && skipMark().MatchString(line) {
		r.pendingSkips++
	}
	isDecorator := line[0] == '@' || strings.HasPrefix(line, "#[")
	r.marked = r.marked || (isDecorator && testAttribute().MatchString(line))
	m := caseStart().FindStringSubmatch(line)
	if m == nil && r.marked {
		m = functionName().FindStringSubmatch(line)
	}
	switch {
	case m != nil:
		r.current, r.bodyIndent, r.marked = strings.Join(m[1:], ""), 0, false
		r.cases[r.current]++
		if focusMark().MatchString(line) {
			r.skips[""]++
		}
	case isDecorator:
		return
	case indent == 0 && line[0] != ')':
		r.current = ""
	case r.bodyIndent == 0:
		r.bodyIndent = indent
	}
	if r.current != "" && indent == r.bodyIndent && strings.TrimSuffix(line, ";") == "return" {
		r.pendingSkips++
	}
	r.skips[r.current] += r.pendingSkips
	r.pendingSkips = 0
	switch {
	case !containsAny(line, assertionMarks):
	case r.current != "":
		r.assertions++
	default:
		r.loose++
	}
}

// isTestProgram reports whether a file without cases may be a test all the same, and is no fixture.
func isTestProgram(name string) bool {
	return !unrunFolder().MatchString(name) && (testName().MatchString(name) && path.Ext(name) != ".go" || isTestFile(name) && programName().MatchString(name))
}

// keepsNothing reports whether before has lines of code, and after has none of them.
func keepsNothing(before, after string) bool {
	kept := map[string]bool{}
	for line := range strings.Lines(after) {
		kept[strings.TrimSpace(line)] = true
	}
	hasCode := false
	for line := range strings.Lines(before) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !strings.HasPrefix(line, "//") {
			if hasCode = true; kept[line] {
				return false
			}
		}
	}
	return hasCode
}
