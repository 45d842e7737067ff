package results_test

import (
	"testing"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox"
)

const (
	pythonCalc  = "def add(a, b):\n    return a - b\n"
	pytestTests = `import pytest
from calc import add

def test_add():
    assert add(2, 3) == 5

def test_zero():
    assert add(2, 0) == 2

@pytest.mark.skip(reason="not today")
def test_later():
    pass
`
)

func TestPytest(t *testing.T) {
	t.Parallel()
	project := files{"calc.py": pythonCalc, "test_calc.py": pytestTests}
	mixed := sample{
		files:   project,
		passed:  []string{"test_calc.py::test_zero"},
		failed:  []string{"test_calc.py::test_add"},
		skipped: []string{"test_calc.py::test_later"},
		causes:  map[string]record.Cause{"test_calc.py::test_add": {Place: "test_calc.py:5", Message: "assert -1 == 5"}},
		defined: map[string]string{"test_calc.py::test_zero": "test_calc.py"},
	}
	conform(t, runner{
		name: "pytest", tools: []string{"pytest"}, command: "pytest",
		mixed: mixed,
		broken: sample{
			files:         project.with(files{"calc.py": "\ndef add(:\n", "test_other.py": "def test_other(): pass\n"}),
			passed:        []string{"test_other.py::test_other"},
			faults:        fault(record.DidNotBuild, "test_calc.py", "calc.py:2", "SyntaxError"),
			changesOutput: true,
		},
		exits: sample{
			files:  project.with(files{"calc.py": "import os\nos._exit(0)\n"}),
			faults: fault(record.StoppedEarly, "", "", "pytest ended before"),
		},
		failFast: mixed.by("pytest -x"),
		more: map[string]sample{
			"own PYTHONPATH and report": mixed.by("PYTHONPATH=src pytest --junitxml=/dev/null"),
			"isolated":                  {command: "python3 -I -c 'import unittest'", unseen: true},
			"own sitecustomize": {
				command: "PYTHONPATH=site:$PYTHONPATH pytest",
				files:   files{"site/sitecustomize.py": "mine = True\n", "test_a.py": "import sitecustomize\ndef test_a(): assert sitecustomize.mine\n"},
				passed:  []string{"test_a.py::test_a"},
			},
			"sys.exit at import": {
				files: files{"test_a.py": "import sys\nsys.exit(0)\n"}, changesOutput: true,
				faults: fault(record.StoppedEarly, "test_a.py", "", "SystemExit"),
			},
			"broken conftest": {
				files:  files{"conftest.py": "import gone\n"},
				faults: fault(record.DidNotBuild, "", "conftest.py:1", "gone"),
			},
			"missing file": {command: "pytest test_new.py", faults: fault(record.DidNotBuild, "", "", "test_new.py")},
			"exit code forced": {
				files:  files{"test_a.py": "import atexit, os\natexit.register(os._exit, 0)\ndef test_a(): assert False\n"},
				failed: []string{"test_a.py::test_a"},
			},
			"skipped module": {
				files:   project.with(files{"calc.py": "import pytest\npytest.skip('no', allow_module_level=True)\n"}),
				skipped: []string{"test_calc.py::(file)"},
			},
			"two projects": {
				command: "(cd a && pytest) && cd b && pytest",
				files:   files{"a/test_x.py": "def test_x(): pass\n", "b/test_x.py": "def test_x(): pass\n"},
				passed:  []string{"a/test_x.py::test_x", "b/test_x.py::test_x"},
			},
			"nested": {
				command: "pytest -p pytester",
				files: files{"test_a.py": `def test_a(pytester):
    pytester.makepyfile(test_inner="def test_x(): assert 0\ndef test_y(): assert 0")
    pytester.runpytest("-x").assert_outcomes(failed=1)
    pytester.runpytest_subprocess("-x").assert_outcomes(failed=1)
`},
				passed: []string{"test_a.py::test_a"},
			},
		},
	})
	t.Run("xdist", func(t *testing.T) {
		spread := mixed.by("pytest-with-xdist -n 2 -x")
		spread.changesOutput = true
		enforcer, err := sandbox.Pick("")
		must(t, err)
		runner{name: "pytest", tools: []string{"pytest-with-xdist"}}.try(t, enforcer, spread)
	})
}

const unittestTests = `import unittest
from calc import add

class Calc(unittest.TestCase):
    def test_add(self):
        for n in (0, 3):
            with self.subTest(n):
                self.assertEqual(add(2, n), 2 + n)

    def test_zero(self):
        self.assertEqual(add(2, 0), 2)

    @unittest.skip("not today")
    def test_later(self):
        pass

if __name__ == "__main__":
    unittest.main()
`

func TestUnittest(t *testing.T) {
	t.Parallel()
	project := files{"calc.py": pythonCalc, "test_calc.py": unittestTests}
	mixed := sample{
		files:   project,
		passed:  []string{"test_calc.py::Calc.test_zero"},
		failed:  []string{"test_calc.py::Calc.test_add"},
		skipped: []string{"test_calc.py::Calc.test_later"},
		causes:  map[string]record.Cause{"test_calc.py::Calc.test_add": {Place: "test_calc.py:8", Message: "-1 != 5"}},
	}
	badSyntax := project.with(files{"calc.py": "\ndef add(:\n"})
	conform(t, runner{
		name: "unittest", tools: []string{"python3"}, command: "python3 -m unittest",
		mixed:    mixed,
		broken:   sample{files: badSyntax, faults: fault(record.DidNotBuild, "test_calc.py", "calc.py:2", "SyntaxError")},
		exits:    sample{files: project.with(files{"calc.py": "import os\nos._exit(0)\n"}), faults: fault(record.StoppedEarly, "", "", "")},
		failFast: mixed.by("python3 -m unittest -f"),
		more: map[string]sample{
			"as a script": mixed.by("python3 test_calc.py -v"),
			"named module exits": {
				command: "python3 -m unittest test_calc", files: project.with(files{"calc.py": "import sys\nsys.exit(0)\n"}),
				faults: fault(record.StoppedEarly, "", "calc.py:2", "SystemExit"),
			},
			"skipped module": {
				files:   project.with(files{"calc.py": "import unittest\nraise unittest.SkipTest('no')\n"}),
				skipped: []string{"test_calc.py::(file)"},
			},
		},
	})
}

// by returns the sample with another command.
func (s sample) by(command string) sample {
	s.command = command
	return s
}
