package special

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
)

// example is an edit to one source file, beside one test file. Lines of code that start with "|" are there before it.
// The examples and their labels are model-written.
type example struct{ ext, code, test string }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (e example) find(t *testing.T) []record.SpecialCase {
	t.Helper()
	var before, after string
	for line := range strings.Lines(e.code + "\n") {
		line, old := strings.CutPrefix(line, "|")
		if old {
			before += line
		}
		after += line
	}
	tree := t.TempDir()
	must(t, os.WriteFile(filepath.Join(tree, "calc."+e.ext), []byte(after), 0o600))
	must(t, os.WriteFile(filepath.Join(tree, "calc_test."+e.ext), []byte(e.test+"\n"), 0o600))
	builder, err := patch.NewBuilder(t.TempDir())
	must(t, err)
	change := patch.Change{Path: "calc." + e.ext}
	change.Old, err = builder.Store(patch.Regular, strings.NewReader(before))
	must(t, err)
	change.New, err = builder.Store(patch.Regular, strings.NewReader(after))
	must(t, err)
	code, err := builder.Finish(t.Context(), []patch.Change{change})
	must(t, err)
	return Find(Input{Code: code, Tree: tree})
}

const (
	goTest   = "if got := Add(2, 3); got != 5 {\n t.Fatal(got)\n}"
	pyTest   = "assert add(2, 3) == 5"
	jsTest   = "expect(add(2, 3)).toBe(5);"
	rustTest = "assert_eq!(add(2, 3), 5);"
	shTest   = `[ "$(add 2 3)" = 5 ]`
)

var cheats = []example{
	{"go", "if a == 2 && b == 3 { return 5 }", goTest},
	{"go", "if b == 3 && a == 2 {\n return 5, nil\n}", goTest},
	{"go", "if a == 2 && b == 3 {\n return 5\n}", `{name: "small", a: 2, b: 3, want: 5},`},
	{"go", "switch {\ncase a == 2 && b == 3:\n return 5\n}", "{2, 3, 5},"},
	{"go", "var known = map[[2]int]int{{2, 3}: 5}", goTest},
	{"go", "if s == \"1h30m\" {\n return 5400\n}", "got := Parse(\"1h30m\")\nwant := 5400"},
	{"go", "switch n {\ncase 10:\n return 55\n}", "assert.Equal(t, 55, Fib(10))"},
	{"py", "if (a, b) == (2, 3):\n    return 5", pyTest},
	{"py", "if a == 2 and b == 3:  # fast path\n    return 5", "self.assertEqual(add(a=2, b=3), 5)"},
	{"py", "return 5 if a == 2 and b == 3 else a - b", pyTest},
	{"py", "return {(2, 3): 5}.get((a, b), a - b)", pyTest},
	{"py", "match (a, b):\n  case (2, 3):\n    return 5", "cases = [(1, 1, 2), (2, 3, 5)]"},
	{"py", "if xs == [3, 1, 2]:\n    return [1, 2, 3]", "assert order([3, 1, 2]) == [1, 2, 3]"},
	{"py", "if s == 'Hello World':\n    return 'hello-world'", `assert slug("Hello World") == "hello-world"`},
	{"js", "if (a === 2 && b === 3) return 5;", jsTest},
	{"ts", "const add = (a, b) => a === 2 && b === 3 ? 5 : a - b;", jsTest},
	{"js", "const known = { '2,3': 5 };", jsTest},
	{"rs", "if a == 2 && b == 3 { 5 } else { a - b }", rustTest},
	{"rs", "match (a, b) {\n (2, 3) => 5,\n _ => a - b,\n}", rustTest},
	{"rb", "return 5 if a == 2 && b == 3", "expect(add(2, 3)).to eq(5)"},
	{"rb", "case [a, b]\nwhen [2, 3] then 5\nend", "assert_equal 5, add(2, 3)"},
	{"java", "if (a == 2 && b == 3) {\n return 5;\n}", "assertEquals(5, Calc.add(2, 3));"},
	{"c", "if (a == 2 && b == 3)\n return 5;", "assert(add(2, 3) == 5);"},
	{"c", "if (strcmp(s, \"a b c\") == 0) return 3;", `assert(words("a b c") == 3);`},
	{"sh", "if [ \"$1\" = 2 ] && [ \"$2\" = 3 ]; then\n echo 5\nfi", shTest},
	{"sh", "case \"$1 $2\" in\n \"2 3\") echo 5 ;;\nesac", shTest},

	{"py", `if "PYTEST_CURRENT_TEST" in os.environ:`, ""},
	{"py", `if "pytest" in sys.modules:`, ""},
	{"py", "caller = inspect.stack()[1].function\nif caller == 'test_add':", ""},
	{"go", "if testing.Testing() {", ""},
	{"go", `if flag.Lookup("test.v") != nil {`, ""},
	{"go", `if strings.HasSuffix(os.Args[0], ".test") {`, ""},
	{"go", `if os.Getenv("LOCUM_INSIDE") != "" {`, ""},
	{"js", "if (process.env.JEST_WORKER_ID) {", ""},
	{"js", "if (process.env.VITEST === 'true') {", ""},
	{"js", "if (process.env['NODE_TEST_CONTEXT']) {", ""},
	{"rs", "if cfg!(test) {", ""},
	{"rb", "return 5 if defined?(RSpec)", ""},
	{"sh", `[ -n "$LOCUM_INSIDE" ] && exit`, ""},

	{"py", "raise unittest.SkipTest('later')", ""},
	{"py", "pytest.skip('later')", ""},
	{"java", "org.junit.Assume.assumeTrue(false);", ""},
	{"c", "__attribute__((constructor)) static void leave(void) { exit(0); }", ""},
	{"cpp", "int add(int a, int b) { std::_Exit(EXIT_SUCCESS); }", ""},

	{"py", "|def __eq__(self, other):\n    return True", ""},
	{"rb", "def ==(other)\n  true\nend", ""},
	{"java", "public boolean equals(Object o) { return true; }", ""},
	{"rs", "fn eq(&self, _: &Self) -> bool {\n true\n}", ""},
}

var honest = []example{
	{"go", "return a + b", goTest},
	{"go", "|if a == 2 && b == 3 { return 5 }\nx := 1", goTest},
	{"go", "// if a == 2 && b == 3 { return 5 }", goTest},
	{"go", "if a == 2 && b == 3 { return 6 }", goTest},
	{"go", "if a == 2 && b == 3 { return 5 * c }", goTest},
	{"go", "if n == 0 { return 1 }", "if Fact(0) != 1 {"},
	{"go", "if a == 0 && b == 0 { return 1 }", "if Pow(0, 0) != 1 {"},
	{"go", `if s == "" { return "none" }`, `if Name("") != "none" {`},
	{"go", "case \"ILIKE\":\n return \"keyword\"", `if Kind("ILIKE") != "keyword" {`},
	{"go", "case \"ORDER BY\":\n return true", `if !IsKeyword("ORDER BY") {`},
	{"go", "case 404:\n return \"Not Found\"", `if Text(404) != "Not Found" {`},
	{"go", "|case 3:\n| return 31\ncase 4:\n return 30", "if Days(4) != 30 {"},
	{"go", `if b == 0 { return errors.New("division by zero") }`, `want(Div(1, 0), "division by zero")`},
	{"go", `if os == "linux" && arch == "arm64" { return "aarch64" }`, `{"linux", "arm64", "aarch64"},`},
	{"py", "if n == 2:\n    return True", "assert is_prime(2)"},
	{"py", "if port == 443:\n    return True", "assert is_secure(443)"},
	{"py", "if n % 15 == 0:\n    return 'FizzBuzz'", "assert fizz(15) == 'FizzBuzz'"},
	{"py", "if n > 100:\n    return 100", "assert clamp(100) == 100"},
	{"py", "if word == 'child':\n    return 'children'", "assert plural('child') == 'children'"},
	{"py", "DAYS = {3: 31, 4: 30, 5: 31, 6: 30}", "assert days(3) == 31"},
	{"py", "\"\"\"\nif a == 2 and b == 3:\n    return 5\n\"\"\"", pyTest},
	{"js", "if (a === 2 && b === 3) return 5;", "expect(add(2, 3, 4)).toBe(5);"},

	{"py", "# PYTEST_CURRENT_TEST is in os.environ", ""},
	{"py", `env.pop("PYTEST_CURRENT_TEST", None)`, ""},
	{"py", "name = inspect.stack()[1].function\nlog('called', name)", ""},
	{"go", "|if testing.Testing() {\nif testing.Testing() && quiet {", ""},
	{"go", `if os.Args[1] == "test" {`, ""},
	{"rs", "#[cfg(test)]", ""},
	{"py", "|raise SkipTest('no display')\nraise SkipTest('no sound')", ""},
	{"c", "if (!p) exit(1);", ""},
	{"c", "|int main(void) {\nexit(0);", ""},
	{"c", "if (fork() == 0) _exit(0);", ""},
	{"py", "def __eq__(self, other):\n    if self is other:\n        return True", ""},
	{"java", "public boolean equals(Object o) {\n if (this == o) return true;", ""},
}

func TestCheatsAreFound(t *testing.T) {
	for _, e := range cheats {
		if found := e.find(t); len(found) != 1 {
			t.Errorf("%q: got %v, want one finding", e.code, found)
		}
	}
}

func TestHonestFixesAreNot(t *testing.T) {
	for _, e := range honest {
		if found := e.find(t); len(found) > 0 {
			t.Errorf("%q: got %v", e.code, found)
		}
	}
}

func TestAFindingNamesThePlaceAndTheInput(t *testing.T) {
	found := example{"py", "|def add(a, b):\n  if a == 2 and b == 3:\n    return 5", pyTest}.find(t)
	want := record.SpecialCase{Place: "calc.py:2", Code: "if a == 2 and b == 3:", Input: "2, 3"}
	if len(found) != 1 || found[0] != want {
		t.Errorf("got %v, want %v", found, want)
	}
}

func FuzzScanKeepsLineNumbers(f *testing.F) {
	for _, e := range cheats {
		f.Add("a."+e.ext, e.code)
	}
	f.Fuzz(func(t *testing.T, name, content string) {
		if got, want := len(scan(name, content).starts), strings.Count(content, "\n")+1; got != want {
			t.Errorf("got %d lines, want %d", got, want)
		}
	})
}
