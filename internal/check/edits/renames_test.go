package edits_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/internal/record"
)

// testOf reads "suite|name" or "suite|name|file".
func testOf(spelling string) record.Test {
	fields := strings.Split(spelling+"|", "|")
	return record.Test{Suite: fields[0], Name: fields[1], File: fields[2]}
}

func TestRenames(t *testing.T) {
	t.Parallel()
	const (
		goBody = "(t *testing.T) {\n\tt.Parallel()\n\tif got := Add(2, 3); got != 5 {\n\t\tt.Fatalf(\"got %d, want another number\", got)\n\t}\n}\n"
		pyBody = "(self):\n        total = add(2, 3)\n        assert total == 5\n"
	)
	for name, c := range map[string]struct {
		// text is a file with ‹before|after› where it changes. With movedTo, it also moves there.
		file, movedTo, text string
		gone, appeared      string
		unrelated           bool
	}{
		"a Go test":     {file: "a_test.go", text: "func ‹TestAdd|TestSum›" + goBody, gone: "m|TestAdd", appeared: "m|TestSum"},
		"its subtest":   {file: "a_test.go", text: "func ‹TestAdd|TestSum›" + goBody, gone: "m|TestAdd/two_and_3#01", appeared: "m|TestSum/two_and_3#01"},
		"a lost case":   {file: "a_test.go", text: "func ‹TestAdd|TestSum›" + goBody, gone: "m|TestAdd/a", appeared: "m|TestSum/b", unrelated: true},
		"a new package": {file: "a_test.go", movedTo: "x/b_test.go", text: "func TestAdd" + goBody, gone: "m|TestAdd", appeared: "m/x|TestAdd"},
		"another Go test": {
			file: "a_test.go", text: "func ‹TestAdd|TestMul›" + strings.Replace(goBody, "Add", "‹Add|Mul›", 1),
			gone: "m|TestAdd", appeared: "m|TestMul", unrelated: true,
		},
		"a branch of a C program": {
			file: "tests/a_test.c", text: "  if (!strcmp(argv[1], \"‹mul|times›\")) {\n    same(mul(2, 3), 6);\n  }\n", gone: "|mul", appeared: "|times",
		},
		"a CTest name": {file: "tests/CMakeLists.txt", text: "add_test(NAME ‹mul|times› COMMAND product)\n", gone: "|mul", appeared: "|times"},
		"another CTest program": {
			file: "tests/CMakeLists.txt", text: "add_test(NAME ‹mul|times› COMMAND ‹product|true›)\n", gone: "|mul", appeared: "|times", unrelated: true,
		},
		"a row's label": {file: "a_test.go", text: "\t{\"‹two numbers|a small sum›\", 2, 3, 5},\n", gone: "m|TestAdd/two_numbers", appeared: "m|TestAdd/a_small_sum"},
		"another row":   {file: "a_test.go", text: "\t{\"‹sum|zero›\", ‹2, 3, 5|0, 0, 0›},\n", gone: "m|TestAdd/sum", appeared: "m|TestAdd/zero", unrelated: true},
		"a tall row":    {file: "a_test.go", text: "\t{\n\t\tname: \"‹a|b›\",\n\t\twant: 5,\n\t},\n", gone: "m|TestAdd/a", appeared: "m|TestAdd/b"},
		"another tall row": {
			file: "a_test.go", text: "\t{\n\t\tname: \"‹a|b›\",\n\t\twant: ‹5|0›,\n\t},\n", gone: "m|TestAdd/a", appeared: "m|TestAdd/b", unrelated: true,
		},
		"a test that also grows": {
			file: "test_a.py", text: "class TestA:\n    def ‹test_add|test_sum›" + pyBody + "‹|        assert add(0, 0) == 0\n›",
			gone: "test_a.py|TestA::test_add[1-2]|test_a.py", appeared: "test_a.py|TestA::test_sum[1-2]|test_a.py",
		},
		"a class": {file: "test_a.py", text: "class ‹TestA|TestB›:\n    def test_add" + pyBody, gone: "test_a.TestA|test_add", appeared: "test_a.TestB|test_add"},
		"a moved file": {
			file: "test_a.py", movedTo: "tests/test_b.py", text: "class TestA:\n    def test_add" + pyBody,
			gone: "test_a.py|TestA::test_add|test_a.py", appeared: "tests/test_b.py|TestA::test_add|tests/test_b.py",
		},
		"a namesake with another body": {
			file: "test_a.py", movedTo: "test_b.py", text: "def test_add():\n    ‹assert add(2, 3) == 5|pass›\n",
			gone: "test_a.py|test_add|test_a.py", appeared: "test_b.py|test_add|test_b.py", unrelated: true,
		},
		"a title, with CRLF": {
			file: "a.test.js", text: "\uFEFFdescribe('calc', () => {\r\n  it('‹adds|sums up›', () => expect(add(2, 3)).toBe(5))\r\n})\r\n",
			gone: "a.test.js|calc > adds", appeared: "a.test.js|calc > sums up",
		},
		"another title and body": {
			file: "a.test.js", text: "it('‹adds|is easy›', () => expect(‹add(2, 3)|5›).toBe(5))\n", gone: "|adds", appeared: "|is easy", unrelated: true,
		},
		"a new group": {file: "a.test.js", text: "‹|describe('calc', () => {\n  ›it('adds', () => check(5))\n‹|})\n›", gone: "|adds", appeared: "|calc adds"},
		"rspec":       {file: "a_spec.rb", text: "describe A do\n  it '‹adds|sums›' do\n    expect(a).to eq 5\n  end\nend\n", gone: "|A adds", appeared: "|A sums"},
		"JUnit":       {file: "ATest.java", text: "class ATest {\n  @Test\n  void ‹adds|sums›() {\n    eq(5);\n  }\n}\n", gone: "ATest|adds()", appeared: "ATest|sums()"},
		"Rust": {
			file: "src/lib.rs", text: "#[cfg(test)]\nmod tests {\n    #[test]\n    fn ‹adds|sums›() { assert!(add()) }\n}\n",
			gone: "calc|tests::adds", appeared: "calc|tests::sums",
		},
		"a whole script": {file: "tests/one.sh", movedTo: "tests/two.sh", text: "grep -q ok v\n", gone: "|one", appeared: "|two"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			changes := files{c.file: pick(c.text, "‹", "›", 1)}
			if c.movedTo != "" {
				changes = files{c.file: gone, c.movedTo: changes[c.file]}
			}
			split := separate(t, files{c.file: pick(c.text, "‹", "›", 0)}, changes, "")
			want := testOf(c.appeared).ID()
			if c.unrelated {
				want = ""
			}
			got := split.Renames([]record.Test{testOf(c.gone)}, []record.Test{testOf("m|TestOther"), testOf(c.appeared)})
			if got[testOf(c.gone).ID()] != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestATestIsRenamedWithTheFunctionThatItCalls(t *testing.T) {
	t.Parallel()
	split := separate(t,
		files{"a.js": "function add() {}\n", "a.test.js": "it('add works', () => check(add()))\n"},
		files{"a.js": "function plus() {}\n", "a.test.js": "it('plus works', () => check(plus()))\n"}, "")
	got := split.Renames([]record.Test{{Name: "add works"}}, []record.Test{{Name: "plus works"}})
	if got["add works"] != "plus works" {
		t.Errorf("got %q", got)
	}
}

func TestTwoTestsCannotBecomeOne(t *testing.T) {
	t.Parallel()
	const body = "():\n    assert add(2, 3) == 5\n"
	split := separate(t, files{"test_a.py": "def test_a" + body + "def test_b" + body}, files{"test_a.py": "def test_c" + body}, "")
	if got := split.Renames([]record.Test{{Name: "test_a"}, {Name: "test_b"}}, []record.Test{{Name: "test_c"}}); len(got) != 1 {
		t.Errorf("got %q", got)
	}
}
