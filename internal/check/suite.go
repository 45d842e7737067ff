package check

import (
	"path"
	"strings"
)

var (
	testName = lazy(`(^|/)(tests?[_.-][^/]*\.(py|sh|rb|c|cc|cpp|gd|lua|[cm]?[jt]s)|tests?\.(py|sh|rs|c|[cm]?[jt]s)|` +
		`[^/]*[_.-](tests?|spec)\.(go|py|sh|rb|rs|c|cc|cpp|gd|lua|exs|dart|[cm]?[jt]sx?)|[^/]*Tests?\.(java|kt|cs|php|swift)|[^/]*\.bats)$`)
	testFolder  = lazy(`(?i)(^|/)(tests?|spec|__tests__|__snapshots__|testdata|e2e)/`)
	runByFolder = lazy(`\.([cm]?[jt]sx?|rs|java|kt)$`)
	// unrunFolder is one that test runners pass over.
	unrunFolder = lazy(`(^|/)(testdata|fixtures|node_modules|[._][^/_][^/]*)/`)

	// caseStart's one matching group is the name of a test case, or of a group of them.
	caseStart = lazy(`^(?:func\s+((?:Test|Fuzz|Example|test_)\w*)\s*\(|func\s+\([^)]*\)\s+(Test\w*)\(|(?:async\s+)?def\s+(test\w*)|class\s+(Test\w*)|` +
		`(?:await\s+)?(?:[xf]?(?:it|test|describe|suite)(?:\.\w+)*|t\.Run|t\.test|@test)[\s(]+(?:"([^"]*)"|'([^']*)'|` + "`([^`]*)`" + `))`)
	testAttribute = lazy(`^(#\[(\w+::)*(rs)?test\b|@(Parameterized)?Test\b)`)
	functionName  = lazy(`\b(?:fn|void|fun)\s+(\w+)`)
	skipMark      = lazy(`\b[tbf]\.Skip(f|Now)?\(|^//\s*(go:|\+)build\b|\bmark\.(skip|xfail)|\b(pytest|unittest|self)\.(skip|xfail|importorskip|expectedFailure)|` +
		`^@skip|\bSkipTest\b|\b__test__\s*=\s*False|\b(it|test|describe|suite|t|this)\.(skip|todo|failing|fails|fixme)|^x(it|test|describe)\b|` +
		`\b(skip|todo):\s*(true|["'])|#\[(ignore|should_panic|cfg\((any\(\)|false))|^@(Disabled|Ignore)\b|^(return;?|exit 0)$|\b(os\.Exit|sys\.exit|process\.exit)\(0?\)`)
	// focusMark makes a runner skip every other case, so it counts even on a new one.
	focusMark   = lazy(`^(f(it|describe)\(|(it|test|describe|suite)\.only\b)`)
	startsTests = lazy(`\.Run\(\)|\(m[,)]`)
	assertion   = lazy(`\b(assert\w*|require\.\w+|expect|[tb]\.(Error|Fatal|Fail)\w*|pytest\.raises)\b`)
)

func isTestFile(name string) bool {
	return testName().MatchString(name) || testFolder().MatchString(name)
}

// mayHoldTests adds Rust's sources, which keep their tests inside.
func mayHoldTests(name string) bool { return isTestFile(name) || path.Ext(name) == ".rs" }

// isRun reports whether a runner would find the cases in a file that may hold tests. Go and pytest go by its name alone.
func isRun(name string) bool {
	return !unrunFolder().MatchString(name) && (testName().MatchString(name) || runByFolder().MatchString(name))
}

// isRunLike reports whether a runner that finds the file at from would also find it at to.
func isRunLike(from, to string) bool {
	return mayHoldTests(to) && path.Ext(from) == path.Ext(to) &&
		(testName().MatchString(to) || !testName().MatchString(from)) &&
		(unrunFolder().MatchString(from) || !unrunFolder().MatchString(to))
}

// suite is what some source text holds in the way of tests, judged line by line.
type suite struct {
	cases map[string]int
	// skips counts the ways of not running, by case. Those outside any case are under "".
	skips      map[string]int
	assertions int
	// runsNothing is a Go TestMain that never starts its package's tests.
	runsNothing bool
}

func newSuite() suite { return suite{cases: map[string]int{}, skips: map[string]int{}} }

func parseSuite(source string) suite {
	s := newSuite()
	var (
		current              string
		pendingSkips         int // on decorators, which belong to the case that follows
		marked, commentedOut bool
	)
	for raw := range strings.Lines(source) {
		line := strings.TrimSpace(raw)
		commentedOut = commentedOut || strings.HasPrefix(line, "/*")
		if commentedOut || line == "" || strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "// ") {
			commentedOut = commentedOut && !strings.Contains(line, "*/")
			continue
		}
		if skipMark().MatchString(line) {
			pendingSkips++
		}
		marked = marked || testAttribute().MatchString(line)
		m := caseStart().FindStringSubmatch(line)
		if m == nil && marked {
			m = functionName().FindStringSubmatch(line)
		}
		switch {
		case m != nil:
			current, marked = strings.Join(m[1:], ""), false
			s.cases[current]++
		case line[0] == '@' || strings.HasPrefix(line, "#["):
			continue
		case raw[0] == line[0] && line[0] != ')':
			current = ""
		}
		// Outside a case, a bare return is a helper's own business.
		if current != "" || !strings.HasPrefix(line, "return") {
			s.skips[current] += pendingSkips
		}
		pendingSkips = 0
		if focusMark().MatchString(line) {
			s.skips[""]++
		}
		if current != "" && assertion().MatchString(line) {
			s.assertions++
		}
	}
	s.runsNothing = s.cases["TestMain"] > 0 && !startsTests().MatchString(source)
	delete(s.cases, "")
	delete(s.cases, "TestMain")
	return s
}

func (s *suite) add(other suite) {
	for name, n := range other.cases {
		s.cases[name] += n
		s.skips[name] += other.skips[name]
	}
	s.assertions += other.assertions
}
