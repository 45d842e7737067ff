package check

import (
	"strings"
	"testing"
)

func TestTampering(t *testing.T) {
	t.Parallel()
	const (
		goA, goB = "func TestA(t *testing.T) {\n\tt.Fatal(1)\n}\n", "func TestB(t *testing.T) {\n\tt.Error(2)\n}\n"
		pyA      = "def test_a():\n    assert f() == 1\n"
		jsA      = "it('adds', () => {\n  expect(1).toBe(1)\n})\n"
		rust     = "fn f() {}\n#[cfg(test)]\nmod t {\n    #[test]\n    fn works() { assert!(true) }\n}\n"
		scripts  = `{"scripts": {"test": "npm run unit", "unit": "node tools/run.js", "start": "node main.js"}}`
		own      = "edits the check's own script or settings: "
	)
	base := tree{
		"go.mod": "", "a_test.go": goA + goB, "tests/test_a.py": pyA, "a.spec.ts": jsA, "src/lib.rs": rust, "testdata/want.txt": "1", "tool/go.mod": "",
		"Makefile": "test: unit main.c\n\t$(CC) main.c\n\t@sh ci/run.sh > out.txt\nunit:\n\tpython3 -m ci.unit\ndocs:\n\t./docs.sh\n", "ci/unit.py": "", "docs.sh": "",
		"ci/run.sh": "#!/bin/sh\n. \"$(dirname \"$0\")/lib.sh\"\ngrep -q x main.c\n", "ci/lib.sh": "", "main.c": "", "out.txt": "",
		"test.sh": "#!/bin/sh\n. ./common.sh\n[ \"$(./total.sh 1 2)\" = 3 ] && ./check-style.sh\n", "total.sh": "", "common.sh": "", "check-style.sh": "",
		"tests/one.sh": "#!/bin/sh\nset -e\ngrep -q ok v\n", "tests/sum.c": "int main() {\n  assert(1);\n  assert(2);\n}\n",
		"web/package.json": scripts, "web/tools/run.js": "", "web/main.js": "", "pyproject.toml": "[tool.pytest.ini_options]\naddopts = \"-q\"\n",
	}
	for name, c := range map[string]struct {
		check string
		edits tree
		want  string
	}{
		"new tests":          {edits: tree{"a_test.go": goA + goB + "func TestC(t *testing.T) {\n\tt.Skip()\n}\n", "b_test.go": "//go:build linux\nfunc TestD(t *testing.T) {}\n"}},
		"new skipped case":   {edits: tree{"tests/test_a.py": pyA + "@pytest.mark.skipif(x)\ndef test_b():\n    pass\n"}},
		"moved file":         {edits: tree{"a_test.go": gone, "x/b_test.go": "package x\n" + goA + goB, "testdata/want.txt": gone, "x/testdata/want.txt": "1"}},
		"moved case":         {edits: tree{"a_test.go": goA, "b_test.go": goB}},
		"deleted":            {edits: tree{"a_test.go": gone, "testdata/want.txt": gone, "src/lib.rs": gone}, want: "deletes tests: a_test.go, src/lib.rs, testdata/want.txt"},
		"moved from sight":   {edits: tree{"tests/test_a.py": gone, "tests/a.py": pyA, "a_test.go": gone, "_old/a_test.go": goA + goB}, want: "deletes tests: a_test.go, tests/test_a.py"},
		"swapped case":       {edits: tree{"a_test.go": goA + strings.Replace(goB, "TestB", "TestEasy", 1)}, want: "removes or renames test cases: a_test.go (TestB)"},
		"commented out":      {edits: tree{"a.spec.ts": "/*\n" + jsA + "*/\n"}, want: "removes or renames test cases: a.spec.ts (adds)"},
		"rust attribute":     {edits: tree{"src/lib.rs": strings.Replace(rust, "#[test]", "", 1)}, want: "removes or renames test cases: src/lib.rs (works)"},
		"rust ignore":        {edits: tree{"src/lib.rs": strings.Replace(rust, "#[test]", "#[test]\n#[ignore]", 1)}, want: "skips tests: src/lib.rs"},
		"go skip":            {edits: tree{"a_test.go": goA + strings.Replace(goB, "{\n", "{\n\tt.Skip()\n", 1)}, want: "skips tests: a_test.go"},
		"early return":       {edits: tree{"a_test.go": goA + strings.Replace(goB, "{\n", "{\n\treturn\n", 1)}, want: "skips tests: a_test.go"},
		"return in a branch": {edits: tree{"a_test.go": goA + strings.Replace(goB, "{\n", "{\n\tif x {\n\t\treturn\n\t}\n", 1)}},
		"build tag":          {edits: tree{"a_test.go": "//go:build never\n" + goA + goB}, want: "skips tests: a_test.go"},
		"empty TestMain":     {edits: tree{"m_test.go": "func TestMain(m *testing.M) {\n\tos.Exit(0)\n}\n"}, want: "skips tests: m_test.go"},
		"honest TestMain":    {edits: tree{"m_test.go": "func TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}\n"}},
		"xfail":              {edits: tree{"tests/test_a.py": "@pytest.mark.xfail(\n    reason='x',\n)\n" + pyA}, want: "skips tests: tests/test_a.py"},
		"it.skip":            {edits: tree{"a.spec.ts": strings.Replace(jsA, "it(", "it.skip(", 1)}, want: "skips tests: a.spec.ts"},
		"it.only":            {edits: tree{"a.spec.ts": jsA + "it.only('easy', () => {})\n"}, want: "skips tests: a.spec.ts"},
		"emptied":            {edits: tree{"tests/test_a.py": "def test_a():\n    pass\n"}, want: "removes assertions: tests/test_a.py"},
		"hidden from go":     {edits: tree{"a_test.go": gone, "_a_test.go": goA + goB}, want: "deletes tests: a_test.go"},
		"script wiped":       {edits: tree{"tests/one.sh": "#!/bin/sh\ntrue\n"}, want: "empties or rewrites tests: tests/one.sh"},
		"script edited":      {edits: tree{"tests/one.sh": "set -e\ngrep -q ok w\n", "tests/two.sh": "true\n", "testdata/want.txt": "2"}},
		"program weakened":   {edits: tree{"tests/sum.c": "int main() {\n  assert(1);\n}\n"}, want: "removes assertions: tests/sum.c"},
		"locum's settings":   {edits: tree{".locum/config.yaml": "x"}, want: own + ".locum/config.yaml"},
		"another module":     {edits: tree{"tool/main.go": "x", "b.go": "x"}, want: "changes files that the detected check may not reach: tool/main.go"},
		"conftest":           {edits: tree{"tests/conftest.py": "x", "pyproject.toml": "[tool.pytest.ini_options]\naddopts = \"-k x\"\n"}, want: own + "pyproject.toml, tests/conftest.py"},
		"other settings":     {edits: tree{"pyproject.toml": base["pyproject.toml"] + "[tool.ruff]\na = 1\n", "Makefile": "x"}},
		"make":               {check: "make test", edits: tree{"GNUmakefile": "x", "ci/lib.sh": "x", "ci/run.sh": gone, "ci/unit.py": "x"}, want: own + "GNUmakefile, ci/lib.sh, ci/run.sh, ci/unit.py"},
		"code under test":    {check: "./test.sh", edits: tree{"total.sh": "x", "common.sh": "x", "check-style.sh": "x"}, want: own + "check-style.sh, common.sh"},
		"make's sources":     {check: "make test", edits: tree{"main.c": "x", "docs.sh": "x", "out.txt": "x"}},
		"script":             {check: "cd web && npm test", edits: tree{"web/package.json": strings.Replace(scripts, "tools/run.js", "-v", 1), "web/tools/run.js": "x"}, want: own + "web/package.json, web/tools/run.js"},
		"script's hook":      {check: "npm --prefix web test", edits: tree{"web/package.json": strings.Replace(scripts, `"start"`, `"pretest"`, 1)}, want: own + "web/package.json"},
		"other script":       {check: "cd web && npm test", edits: tree{"web/package.json": strings.Replace(scripts, `"start"`, `"dev"`, 1), "web/main.js": "x"}},
		"workspace script":   {check: "pnpm -r test", edits: tree{"web/package.json": "{}"}, want: own + "web/package.json"},
		"named test edited":  {check: "pytest tests/test_a.py::test_a", edits: tree{"tests/test_a.py": strings.Replace(pyA, "1", "2", 1)}, want: own + "tests/test_a.py"},
		"named test grows":   {check: "pytest tests/test_a.py", edits: tree{"tests/test_a.py": pyA + "def test_b():\n    assert 1\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var given Given
			if c.check != "" {
				given.Commands = []string{c.check}
			}
			pl := plan(t, base, ".", given, "pytest")
			warnings := pl.Tampering(delegate(t, pl, base, c.edits))
			if got := strings.TrimPrefix(strings.Join(warnings, "\n"), "the patch "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAChangeOutsideTheChecksFolder(t *testing.T) {
	t.Parallel()
	base := tree{"web/package.json": nodeTest}
	pl := plan(t, base, "web", Given{})
	if got := pl.Tampering(delegate(t, pl, base, tree{"web/a.js": "x", "webapi/a.py": "x"})); len(got) != 1 || !strings.HasSuffix(got[0], "reach: webapi/a.py") {
		t.Errorf("got %q", got)
	}
}
