package results_test

import (
	"testing"

	"github.com/locum/locum/internal/record"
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
	})
}

// by returns the sample with another command.
func (s sample) by(command string) sample {
	s.command = command
	return s
}
