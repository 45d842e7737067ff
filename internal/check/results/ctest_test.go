package results_test

import (
	"testing"

	"github.com/locum/locum/internal/record"
)

const (
	cmakeProject = "cmake_minimum_required(VERSION 3.19)\nproject(calc NONE)\nenable_testing()\n"
	cmakeTests   = cmakeProject + `
add_test(NAME "adds zero" COMMAND true)
add_test(NAME adds COMMAND sh -c "echo noise && echo '${CMAKE_SOURCE_DIR}/test.c:3: got -1' && false")
add_test(NAME skips COMMAND sh -c "exit 77")
add_test(NAME disabled COMMAND true)
add_test(NAME unbuilt COMMAND ./unbuilt)
set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(disabled PROPERTIES DISABLED TRUE)
`
)

func TestCTest(t *testing.T) {
	t.Parallel()
	const command = "cmake -B build >/dev/null && ctest --test-dir build"
	mixed := sample{
		passed:  []string{"adds zero"},
		failed:  []string{"adds", "unbuilt"},
		skipped: []string{"skips", "disabled"},
		causes:  map[string]record.Cause{"adds": {Place: "test.c:3", Message: "test.c:3: got -1"}},
	}
	outside := mixed.by(`cmake -B "$TMPDIR/b" >/dev/null && cd "$TMPDIR/b" && ctest`)
	outside.causes = nil
	outside.changesOutput = true
	stopped := sample{
		command: command + " --stop-on-failure",
		passed:  []string{"adds zero"},
		failed:  []string{"adds"},
		faults:  fault(record.StoppedEarly, "", "", "3 tests yet to run"),
	}
	conform(t, runner{
		name: "ctest", tools: []string{"cmake", "ctest"}, command: command,
		files: files{"CMakeLists.txt": cmakeTests, "test.c": ""},
		mixed: mixed,
		// A build that fails never starts CTest, so the check is judged whole.
		broken: sample{files: files{"CMakeLists.txt": cmakeProject + "add_test(\n"}, unseen: true},
		exits: sample{
			command: command + " || true",
			files:   files{"CMakeLists.txt": cmakeProject + "add_test(a true)\nadd_test(b sh -c [[kill -9 $PPID]])\n"},
			passed:  []string{"a"},
			faults:  fault(record.StoppedEarly, "", "", "CTest"),
		},
		empty:    sample{files: files{"CMakeLists.txt": cmakeProject}},
		failFast: stopped,
		more: map[string]sample{
			"quiet":                 mixed.by(command + " --quiet"),
			"quiet fail-fast":       stopped.by(stopped.command + " --quiet"),
			"with its own report":   mixed.by(command + " --output-junit junit.xml"),
			"built out of the tree": outside,
			"old lists of failures": {
				command: command + " -R zero",
				files:   files{"build/Testing/Temporary/LastTestsFailed.log": "1:adds zero\n"},
				passed:  []string{"adds zero"},
			},
		},
	})
}
