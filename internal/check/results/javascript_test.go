package results_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// jsSample builds a sample from one line for each test and fault:
//
//	pass ID
//	skip ID
//	fail ID @PLACE PART OF THE MESSAGE
//	KIND SUITE @PLACE PART OF THE MESSAGE
//
// Each test must be defined in the file that is its suite.
func jsSample(command string, project files, lines ...string) sample {
	s := sample{command: command, files: project, causes: map[string]record.Cause{}, defined: map[string]string{}}
	for _, line := range lines {
		kind, rest, _ := strings.Cut(line, " ")
		id, why, _ := strings.Cut(rest, " @")
		place, message, _ := strings.Cut(why, " ")
		switch kind {
		case "pass":
			s.passed = append(s.passed, id)
		case "skip":
			s.skipped = append(s.skipped, id)
		case "fail":
			s.failed = append(s.failed, id)
			s.causes[id] = record.Cause{Place: place, Message: message}
		default:
			s.faults = append(s.faults, fault(record.FaultKind(kind), id, place, message)...)
			continue
		}
		s.defined[id], _, _ = strings.Cut(id, "::")
	}
	return s
}

// unsteady marks a sample whose console differs between any two runs.
func unsteady(s sample) sample {
	s.changesOutput = true
	return s
}

// runnerModules returns the folder that holds the pinned runners and all that they load.
func runnerModules(t *testing.T) []string {
	t.Helper()
	return []string{filepath.Dir(filepath.Dir(rig.Tool(t, "jest")))}
}
