package results

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/locum/locum/internal/record"
)

// These bound what the reports of one check can make locum hold.
const (
	maxTests       = 500_000
	maxReportBytes = 128 << 20
	maxFaults      = 200
	// maxCauseTotal is for the causes of failures, and again for those of skips. Later tests go without one.
	maxCauseTotal = 4 << 20
)

// chunkSize is how many tests are allocated at once. One growing slice would take several times the memory.
const chunkSize = 1024

var errTooLarge = errors.New("the reports of one check may take at most 128 MiB")

// report gathers what runners say. It takes their text raw, with paths absolute or relative to the project's root.
type report struct {
	clean   *cleaner
	runners []string
	chunks  [][]record.Test
	count   int
	faults  []record.Fault
	// bytesRead and causeBytes count toward the limits.
	bytesRead  int64
	causeBytes map[record.Outcome]int
}

func newReport(clean *cleaner) *report {
	return &report{clean: clean, causeBytes: map[record.Outcome]int{}}
}

// started notes that a runner ran, whether or not it has tests.
func (r *report) started(runner string) {
	if !slices.Contains(r.runners, runner) {
		r.runners = append(r.runners, strings.Clone(runner))
	}
}

// add adds a test. Tests with the same name are numbered in the order in which they are added.
func (r *report) add(t record.Test) {
	if r.count == maxTests {
		r.fault(record.BadReport, "", record.Cause{Message: "one check may report at most 500,000 tests"})
		return
	}
	t.Suite = r.clean.suite(t.Suite)
	t.Name = r.clean.name(t.Name)
	t.File = r.clean.file(t.File)
	t.Cause = r.keptCause(t)
	if r.count%chunkSize == 0 {
		r.chunks = append(r.chunks, make([]record.Test, chunkSize))
	}
	*r.at(r.count) = t
	r.count++
}

func (r *report) at(i int) *record.Test {
	return &r.chunks[i/chunkSize][i%chunkSize]
}

func (r *report) keptCause(t record.Test) *record.Cause {
	if t.Cause == nil || t.Outcome == record.TestPassed || r.causeBytes[t.Outcome] > maxCauseTotal {
		return nil
	}
	cause := r.clean.cause(*t.Cause)
	if cause == (record.Cause{}) {
		return nil
	}
	r.causeBytes[t.Outcome] += len(cause.Message) + len(cause.Place)
	return &cause
}

// fault notes that tests are missing. The suite is empty if they may be any.
func (r *report) fault(kind record.FaultKind, suite string, cause record.Cause) {
	if len(r.faults) > maxFaults {
		return
	}
	fault := record.Fault{Kind: kind, Suite: r.clean.suite(suite), Cause: r.clean.cause(cause)}
	if slices.Contains(r.faults, fault) {
		return
	}
	if len(r.faults) == maxFaults {
		// The last fault stands for all that are left out, so it may concern any suite.
		fault.Suite = ""
	}
	r.faults = append(r.faults, fault)
}

// readFile gives parse the content of a file that the check wrote under dir. If it is a link, a pipe or too large, or
// parse fails, the report gets a fault.
func (r *report) readFile(dir *os.Root, name string, parse func(io.Reader) error) {
	if err := r.parseFile(dir, name, parse); err != nil {
		r.fault(record.BadReport, "", record.Cause{Message: fmt.Sprintf("the report %s cannot be used: %v", name, err)})
	}
}

func (r *report) parseFile(dir *os.Root, name string, parse func(io.Reader) error) error {
	info, err := dir.Lstat(name)
	if err != nil {
		return fmt.Errorf("find it: %w", err)
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a plain file")
	}
	if info.Size() > maxReportBytes-r.bytesRead {
		return errTooLarge
	}
	r.bytesRead += info.Size()
	file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return fmt.Errorf("open it: %w", err)
	}
	defer file.Close()
	return parse(io.LimitReader(file, info.Size()))
}

func (r *report) finish() record.TestReport {
	slices.Sort(r.runners)
	slices.SortStableFunc(r.faults, func(a, b record.Fault) int { return strings.Compare(a.Suite, b.Suite) })
	tests := r.sortedTests()
	// A numbered name can equal one that a test really has, which takes another round.
	for numberDuplicates(tests) {
		slices.SortFunc(tests, record.CompareTests)
	}
	return record.TestReport{Runners: r.runners, Tests: tests, Faults: r.faults}
}

// sortedTests keeps equal tests in their order. Sorting their indexes is much faster than a stable sort.
func (r *report) sortedTests() []record.Test {
	if r.count == 0 {
		return nil
	}
	order := make([]int, r.count)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(record.CompareTests(*r.at(a), *r.at(b)), a-b)
	})
	tests := make([]record.Test, r.count)
	for i, from := range order {
		tests[i] = *r.at(from)
	}
	return tests
}

// numberDuplicates adds " #2", " #3" and so on to repeated names in a sorted list, and reports whether it found any.
func numberDuplicates(tests []record.Test) bool {
	found := false
	first := 0
	for i := 1; i < len(tests); i++ {
		if record.CompareTests(tests[first], tests[i]) != 0 {
			first = i
			continue
		}
		tests[i].Name += " #" + strconv.Itoa(i-first+1)
		found = true
	}
	return found
}
