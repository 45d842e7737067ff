package edits_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/internal/check/edits"
)

func TestWhichFilesAreTestEdits(t *testing.T) {
	t.Parallel()
	const goModule = "module example.com/m\n"
	for name, c := range map[string]struct {
		check string
		base  files
		// tests and code list the files that the patch changes or adds, by what they should be taken for.
		tests, code string
	}{
		"tests by name": {
			tests: "a_test.go test_a.py b_test.py a.test.ts src/a.spec.js spec/a_spec.rb a_test.cc ATest.java test_a.gd test.sh a.bats",
			code:  "latest.go test_mode.go contest.py api_spec.py src/main/java/SelfTest.java Contest.java inspect.js README.md",
		},
		"tests by folder": {
			tests: "tests/util.py test/a.js web/__tests__/a.js src/test/java/Util.java tests/it.rs pkg/tests/data.json addons/gut/gut.gd",
			code:  "tests/requirements.txt src/spec/parser.ts spec/openapi.yaml spec/parser.go docs/testing/index.md",
		},
		"a comparison": {
			check: "cmp a.txt tests/want.txt",
			base:  files{"a.txt": "", "tests/want.txt": ""},
			tests: "tests/want.txt",
			code:  "a.txt",
		},
		"fixtures": {tests: "testdata/a.go x/__snapshots__/a.snap a.golden src/snapshots/a.snap"},
		"settings": {
			tests: "conftest.py a/pytest.ini tox.ini jest.config.js vitest.config.mts .mocharc.yml bunfig.toml .rspec src/__mocks__/a.js " +
				"sitecustomize.py .cargo/config.toml go.work CTestCustom.cmake .locum/config.yaml",
		},
		"modules that shadow the runner": {
			base:  files{"plugins/__init__.py": "", "src/_pytest/__init__.py": ""},
			tests: "pytest.py unittest/__init__.py lib/minitest/autorun.rb",
			code:  "plugins/pytest.py src/_pytest/__init__.py",
		},
		"a test package that the product imports": {
			base: files{
				"django/core/run.py": "from django.test.utils import setup\n", "django/test/client.py": "",
				"tool/cli.py": "from .test_runner import run\n", "tool/test_runner.py": "",
			},
			code: "django/test/client.py tool/test_runner.py",
		},
		"a test package with tests of its own elsewhere": {
			base: files{"web/testing/client.py": "", "tests/test_client.py": "from web.testing import client\n"},
			code: "web/testing/client.py",
		},
		"Go packages": {
			base: files{
				"go.mod": goModule, "main.go": "import (\n\t\"example.com/m/test\"\n)\n", "test/run.go": "",
				"internal/testutil/eq.go": "", "must/eq.go": "import \"testing\"\n", "calc/calc.go": "",
				"asserts/eq.go": "import \"testing\"\n", "asserts/eq_test.go": "import \"example.com/m/asserts\"\n",
				"a_test.go": "import (\n\t\"example.com/m/calc\"\n\t\"example.com/m/must\"\n)\n",
			},
			tests: "internal/testutil/eq.go must/eq.go",
			code:  "test/run.go calc/calc.go asserts/eq.go",
		},
		"modules that only tests import": {
			base: files{
				"calc.py": "assert True\n", "helpers.py": "def eq(a, b):\n    assert a == b\n", "verify.py": "import pytest\n", "support.py": "assert True\n",
				"test_calc.py": "import calc, helpers\nfrom verify import eq\n", "test_support.py": "import support\n",
				"same.js": "const { expect } = require('chai')\n", "a.test.js": "require('./same.js')\n",
				"src/test-utils.ts": "", "spec/spec_helper.rb": "", "spec/a_spec.rb": "",
			},
			tests: "helpers.py verify.py same.js src/test-utils.ts spec/spec_helper.rb",
			code:  "calc.py support.py",
		},
		"data by who mentions it": {
			base:  files{"a.test.js": "read('golden/a.txt')", "app.js": "read('fixtures/users.json')"},
			tests: "golden/a.txt",
			code:  "fixtures/users.json",
		},
		"scripts that make starts": {
			check: "make test",
			base: files{
				"Makefile":  "test: main.c\n\t$(CC) main.c\n\t@sh ci/run.sh > out.txt\n\tpython3 -m ci.unit\ndocs:\n\t./docs.sh\n",
				"ci/run.sh": "#!/bin/sh\n. \"$(dirname \"$0\")/lib.sh\"\ngrep -q x main.c\n",
				"ci/lib.sh": "", "ci/unit.py": "", "docs.sh": "", "main.c": "", "out.txt": "",
			},
			tests: "ci/run.sh ci/lib.sh ci/unit.py GNUmakefile test",
			code:  "docs.sh main.c out.txt",
		},
		"scripts that npm starts": {
			check: "cd web && npm test",
			base: files{
				"web/package.json": `{"scripts": {"test": "npm run unit", "unit": "node tools/run.js", "start": "node main.js"}}`,
				"web/tools/run.js": "", "web/main.js": "",
			},
			tests: "web/tools/run.js",
			code:  "web/main.js",
		},
		"what a test script runs": {
			check: "./test.sh",
			base: files{
				"test.sh":  "#!/bin/sh\n. ./common.sh\n[ \"$(./total.sh 1 2)\" = 3 ] && ./check-style.sh && ./spellcheck.sh\n",
				"total.sh": "", "common.sh": "", "check-style.sh": "", "spellcheck.sh": "",
			},
			tests: "test.sh common.sh check-style.sh",
			code:  "total.sh spellcheck.sh",
		},
		"what a check line runs": {
			check: "pip install -r requirements.txt && python3 main.py && sh greet.sh | diff - want.txt",
			base:  files{"requirements.txt": "", "main.py": "", "greet.sh": "", "want.txt": ""},
			tests: "want.txt",
			code:  "requirements.txt main.py greet.sh",
		},
		"a script whose exit code is the answer": {check: "./run.sh", base: files{"run.sh": ""}, tests: "run.sh"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			changes := files{}
			for _, file := range strings.Fields(c.tests + " " + c.code) {
				changes[file] = c.base[file] + "\nchanged\n"
			}
			got := separate(t, c.base, changes, c.check).Paths
			if want := slices.Sorted(slices.Values(strings.Fields(c.tests))); !slices.Equal(got, want) {
				t.Errorf("got  %q\nwant %q", got, want)
			}
		})
	}
}

func TestAPatchCannotRelabelAHelperByImportingIt(t *testing.T) {
	t.Parallel()
	base := files{"calc.py": "", "testutil.py": "a"}
	split := separate(t, base, files{"calc.py": "import testutil\n", "testutil.py": "b"}, "")
	if !slices.Equal(split.Paths, []string{"testutil.py"}) {
		t.Errorf("got %q", split.Paths)
	}
}

func TestAPatchOfCodeAloneIsReturnedAsItIs(t *testing.T) {
	t.Parallel()
	in := prepare(t, files{"a.go": "a", "a_test.go": "t"}, files{"a.go": "b"}, "")
	split, err := edits.Separate(t.Context(), in)
	must(t, err)
	if split.Code != in.Patch || split.Original != nil || split.Tests != nil || split.Paths != nil {
		t.Errorf("got %+v", split)
	}
	if _, err := os.Stat(in.Scratch); err == nil {
		t.Error("the scratch folder was written")
	}
}

func TestWhichAddedFilesTheOriginalTestsGet(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ check, kept, dropped string }{
		"sources and settings":        {kept: "a.py", dropped: "tests/test_b.py tests/helpers.py tests/__init__.py conftest.py"},
		"data":                        {kept: "testdata/in.json tests/fixtures/app.js", dropped: "testdata/old.golden __snapshots__/a.test.js.snap"},
		"a new input with its output": {kept: "testdata/new.sql testdata/new.golden testdata/x/input.txt testdata/x/expected.txt", dropped: "a_test.go"},
		"a file that the check names": {check: "pytest tests/test_new.py::test_x", kept: "tests/test_new.py", dropped: "tests/test_other.py"},
		"a folder that it names":      {check: "cd web && pytest tests/new", kept: "web/tests/new/test_a.py web/tests/new/conftest.py", dropped: "web/conftest.py"},
		"a helper of that file":       {check: "pytest tests/test_a1.py", kept: "tests/test_a1.py tests/new.py", dropped: "tests/other.py"},
		"a bare folder":               {check: "python3 -m pytest test", kept: "test/test_a.py", dropped: "conftest.py"},
		"a word that is no folder":    {check: "npm test", dropped: "test/a.js"},
		"a folder that the base has":  {check: "pytest tests", dropped: "tests/test_new.py"},
		"a folder named as a target":  {check: "make test", dropped: "test/data.json"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			changes := files{}
			for _, file := range strings.Fields(c.kept + " " + c.dropped) {
				changes[file] = "new"
			}
			base := files{"tests/test_a.py": "", "Makefile": "test:\n\tpytest\n"}
			got := slices.Sorted(maps.Keys(changesOf(t, separate(t, base, changes, c.check).Original)))
			if want := slices.Sorted(slices.Values(strings.Fields(c.kept))); !slices.Equal(got, want) {
				t.Errorf("got  %q\nwant %q", got, want)
			}
		})
	}
}

func TestThereIsNoOriginalWhenItEqualsThePatch(t *testing.T) {
	t.Parallel()
	split := separate(t, files{"a.py": "a"}, files{"a.py": "b", "tests/test_new.py": "t"}, "pytest tests/test_new.py")
	if split.Original != nil || !maps.Equal(changesOf(t, split.Tests), files{"tests/test_new.py": "t"}) {
		t.Errorf("got %+v", split)
	}
}

func TestDeletedListsTestsThatNoLongerRun(t *testing.T) {
	t.Parallel()
	base := files{"tests/a.sh": "a", "tests/b.sh": "b", "tests/test_c.py": "c", "d_test.go": "d", "e.go": "e"}
	split := separate(t, base, files{
		"tests/a.sh": gone, "e.go": gone,
		"tests/b.sh": gone, "tests/unit/b.sh": "b",
		"tests/test_c.py": gone, "tests/c.py": "c",
		"d_test.go": gone, "_d_test.go": "d",
	}, "")
	if got, want := split.Deleted(), []string{"d_test.go", "tests/a.sh", "tests/test_c.py"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheScriptsOfEveryPackageCountWhenACheckRunsThemAll(t *testing.T) {
	t.Parallel()
	base := files{"web/package.json": `{"scripts": {"test": "jest"}}`}
	split := separate(t, base, files{"web/package.json": "{}"}, "pnpm -r test")
	if got := changesOf(t, split.Original); len(got) != 0 || !slices.Equal(split.Paths, []string{"web/package.json"}) {
		t.Errorf("got test edits in %q, and the original tests on %q", split.Paths, got)
	}
}
