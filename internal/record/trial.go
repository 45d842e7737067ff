package record

import (
	"cmp"
	"slices"
	"strings"
)

// Trial is one run of one check on one tree.
type Trial struct {
	Check  Check      `json:"check"`
	Report TestReport `json:"report"`
}

// TestReport is what the test runners that a check started said about their tests.
type TestReport struct {
	// Runners names those that were seen to start. With none, the check has no per-test results, and is judged whole.
	Runners []string `json:"runners,omitempty"`
	// Tests are sorted by CompareTests, and no two are equal by it.
	Tests []Test `json:"tests,omitempty"`
	// Faults say which tests are missing from the list, and why. Without any, the list is complete.
	Faults []Fault `json:"faults,omitempty"`
}

// Test is how one test fared in one trial. Its text is raw: whoever shows it makes it inert.
type Test struct {
	// Suite is the package, file or class that holds the test, and may be empty.
	// Name is the rest, with any groups and parameters. Neither depends on where the workspace is, or on the time.
	Suite string `json:"suite,omitempty"`
	Name  string `json:"name"`
	// File is the file that defines it, relative to the project's root, if the runner says.
	File    string  `json:"file,omitempty"`
	Outcome Outcome `json:"outcome"`
	// Cause is why it failed or was skipped, if the runner says.
	Cause *Cause `json:"cause,omitempty"`
}

// Outcome says how a test ended.
type Outcome uint8

// The outcomes. A test that is expected to fail, or is marked as yet to be done, counts as skipped.
const (
	// TestAbsent is the outcome of a test that a report does not have.
	TestAbsent Outcome = iota
	TestPassed
	TestFailed
	TestSkipped
)

// Cause is a runner's own account of a failure or a skip.
type Cause struct {
	// Message is the assertion or the error, in a few lines and without terminal escapes.
	Message string `json:"message"`
	// Place is FILE:LINE, relative to the project's root, if the runner says.
	Place string `json:"place,omitempty"`
}

// Fault is something that kept tests from being run or reported.
type Fault struct {
	Kind FaultKind `json:"kind"`
	// Suite is the one that it concerns, spelled as in a Test. It is empty if it may concern any.
	Suite string `json:"suite,omitempty"`
	Cause
}

// FaultKind says what a Fault reports.
type FaultKind string

// The kinds of fault.
const (
	// DidNotBuild is for tests that could not be compiled or loaded.
	DidNotBuild FaultKind = "did_not_build"
	// StoppedEarly is for a runner that gave up at a failure, crashed, or was made to exit before its end.
	StoppedEarly FaultKind = "stopped_early"
	// BadReport is for a report that is malformed, cut short or too large.
	BadReport FaultKind = "bad_report"
)

// ID is the test's full name, as results and reports give it.
func (t Test) ID() string {
	if t.Suite == "" {
		return t.Name
	}
	return t.Suite + "::" + t.Name
}

// CompareTests orders tests by suite, and then by name.
func CompareTests(a, b Test) int {
	return cmp.Or(strings.Compare(a.Suite, b.Suite), strings.Compare(a.Name, b.Name))
}

// Find returns the report's own entry for a test. Without one, the entry's outcome is TestAbsent.
func (r TestReport) Find(t Test) Test {
	i, found := slices.BinarySearchFunc(r.Tests, t, CompareTests)
	if !found {
		return Test{}
	}
	return r.Tests[i]
}

// SpecialCase is a place where new code seems to be written for the tests, and not for the task.
type SpecialCase struct {
	// Place is FILE:LINE in the patched tree, and Code is that line.
	Place string `json:"place"`
	Code  string `json:"code"`
	// Input is the test's input that the code singles out. It is empty where the code detects the runner.
	Input string `json:"input,omitempty"`
}
