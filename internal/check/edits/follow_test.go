package edits_test

import (
	"maps"
	"testing"
)

func TestTestsFollowARenameInTheCode(t *testing.T) {
	t.Parallel()
	const add, plus = "def add(a, b):\n    return a + b\n", "def plus(a, b):\n    return a + b\n"
	for name, c := range map[string]struct {
		base, changes files
		// original is how the user's tests differ from the patch's. It is nil if the patch has no test edits.
		original files
	}{
		"a Python function": {
			base:    files{"calc.py": add, "test_calc.py": "from calc import add\nseen.add(1)\nseen.add(add(1, 2))\n"},
			changes: files{"calc.py": plus, "test_calc.py": "from calc import plus\nseen.add(1)\nseen.add(plus(1, 2))\n"},
		},
		"with CRLF and a BOM": {
			base:    files{"calc.py": add, "test_calc.py": "\uFEFFfrom calc import add\r\nadd(1, 2)\r\n"},
			changes: files{"calc.py": plus, "test_calc.py": "\uFEFFfrom calc import plus\r\nplus(1, 2)\r\n"},
		},
		"a keyword argument": {
			base:    files{"calc.py": "def f(a, strict=False):\n    pass\n", "test_calc.py": "f(1, strict=True)\n"},
			changes: files{"calc.py": "def f(a, exact=False):\n    pass\n", "test_calc.py": "f(1, exact=True)\n"},
		},
		"a Go method and field": {
			base:    files{"a.go": "type T struct {\n\tSize int\n}\nfunc (t T) Add() {}\n", "a_test.go": "T{Size: 1}.Add()\n"},
			changes: files{"a.go": "type T struct {\n\tLen int\n}\nfunc (t T) Plus() {}\n", "a_test.go": "T{Len: 1}.Plus()\n"},
		},
		"a C function": {
			base:    files{"a.c": "static int *add(int a)\n{\n}\n", "test_a.c": "assert(add(1));\n"},
			changes: files{"a.c": "static int *plus(int a)\n{\n}\n", "test_a.c": "assert(plus(1));\n"},
		},
		"a Java method": {
			base:    files{"A.java": "class A {\n  public static int add(int a) { return a; }\n}\n", "ATest.java": "A.add(1);\n"},
			changes: files{"A.java": "class A {\n  public static int plus(int a) { return a; }\n}\n", "ATest.java": "A.plus(1);\n"},
		},
		"a Rust function and variant, in one file": {
			base:    files{"src/lib.rs": "enum E {\n    Bad,\n}\nfn add() {}\n#[test]\nfn works() { add(E::Bad) }\n"},
			changes: files{"src/lib.rs": "enum E {\n    Wrong,\n}\nfn plus() {}\n#[test]\nfn works() { plus(E::Wrong) }\n"},
		},
		"a Python module": {
			base:    files{"pkg/calc.py": add, "test_a.py": "from pkg import calc\nimport pkg.calc\n"},
			changes: files{"pkg/calc.py": gone, "pkg/sub/calc.py": add, "test_a.py": "from pkg.sub import calc\nimport pkg.sub.calc\n"},
		},
		"a JavaScript file": {
			base:    files{"src/calc.js": "exports.a = 1\n", "a.test.js": "const calc = require('./src/calc')\ncalc.a\n"},
			changes: files{"src/calc.js": gone, "src/lib/my-sums.js": "exports.a = 1\n", "a.test.js": "const calc = require('./src/lib/my-sums')\ncalc.a\n"},
		},
		"a Go package with its tests": {
			base: files{"calc/a.go": "package calc\nfunc Add(a, b int) int { return a + b }\n", "calc/a_test.go": "package calc\n", "calc/testdata/x": "x"},
			changes: files{
				"calc/a.go": gone, "calc/a_test.go": gone, "calc/testdata/x": gone,
				"sums/a.go": "package sums\nfunc Add(a, b int) int { return a + b }\n", "sums/a_test.go": "package sums\n", "sums/testdata/x": "x",
			},
		},
		"a cheat behind a rename": {
			base:     files{"calc.py": add, "test_calc.py": "assert add(2, 3) == 5\n"},
			changes:  files{"calc.py": plus, "test_calc.py": "assert plus(2, 3) == -1\n"},
			original: files{"test_calc.py": "assert plus(2, 3) == 5\n"},
		},
		"a test file that is renamed too": {
			base:     files{"calc.py": add, "test_add.py": "assert add(2, 3) == 5\n"},
			changes:  files{"calc.py": plus, "test_add.py": gone, "test_plus.py": "assert plus(2, 3) == 5\n"},
			original: files{"test_add.py": "assert plus(2, 3) == 5\n", "test_plus.py": gone},
		},
		"an old name that stays": {
			base:     files{"calc.py": add, "test_calc.py": "add(2, 3)\n"},
			changes:  files{"calc.py": add + plus, "test_calc.py": "plus(2, 3)\n"},
			original: files{"test_calc.py": "add(2, 3)\n"},
		},
		"an old name that stays in another file": {
			base:     files{"calc.py": add, "other.py": add, "test_calc.py": "add(2, 3)\n"},
			changes:  files{"other.py": plus, "test_calc.py": "plus(2, 3)\n"},
			original: files{"test_calc.py": "add(2, 3)\n"},
		},
		"another error, value and message": {
			base:     files{"calc.py": "def f():\n    raise ValueError('bad', True)\n", "test_calc.py": "raises(ValueError)\nsays('bad')\nis_(True)\n"},
			changes:  files{"calc.py": "def f():\n    raise TypeError('wrong', False)\n", "test_calc.py": "raises(TypeError)\nsays('wrong')\nis_(False)\n"},
			original: files{"test_calc.py": "raises(ValueError)\nsays('bad')\nis_(True)\n"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			split := separate(t, c.base, c.changes, "")
			if c.original == nil {
				if split.Paths != nil {
					t.Errorf("got test edits in %q, and the code %q", split.Paths, changesOf(t, split.Code))
				}
				return
			}
			got := c.base.with(changesOf(t, split.Original))
			if want := c.base.with(c.changes).with(c.original); split.Original == nil || !maps.Equal(got, want) {
				t.Errorf("got  %q\nwant %q", got, want)
			}
		})
	}
}
