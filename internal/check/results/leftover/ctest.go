package leftover

import (
	"bufio"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// ctestLog is where CTest keeps each test's output, in Testing/Temporary.
const ctestLog = "LastTest.log"

var (
	ctestResult  = text.Pattern(`^ *(\d+)/(\d+) +Test +#\d+: (.+?) \.*(?:   (Passed)|\*\*\*(.+?)) +[\d.]+ sec$`)
	ctestHeader  = text.Pattern(`^\d+/(\d+) Testing: (.+)$`)
	ctestSelects = text.Pattern(`\s(?:-[RELI]|--(?:tests|exclude|label|rerun)-)`)
)

// ctest reads CTest's results. Its output covers every run of it, wherever the build is. Its log has what each test
// printed, and is there when the output is not.
func (r *reader) ctest(files []string) {
	tests := map[string]record.Test{}
	printed := r.ctestOutput(tests)
	for _, file := range files {
		if !strings.HasSuffix("/"+file, "/Testing/Temporary/"+ctestLog) {
			continue
		}
		r.started("ctest")
		if err := r.ctestLog(file, tests, printed); err != nil {
			r.fault(record.BadReport, file+": "+err.Error(), "")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tests)) {
		r.add(tests[name])
	}
}

// ctestOutput adds the results that CTest printed, and reports whether there were any.
func (r *reader) ctestOutput(tests map[string]record.Test) bool {
	left := 0
	endRun := func() {
		if left > 0 {
			r.fault(record.StoppedEarly, "CTest stopped with "+text.Count(left, "test")+" yet to run", "")
		}
		left = 0
	}
	for _, line := range r.lines {
		if strings.HasPrefix(line, "Test project /") {
			endRun()
			r.started("ctest")
		}
		if !strings.HasSuffix(line, " sec") || !slices.Contains(r.report.Runners, "ctest") {
			continue
		}
		match := ctestResult().FindStringSubmatch(line)
		if match == nil {
			continue
		}
		done, _ := strconv.Atoi(match[1])
		total, _ := strconv.Atoi(match[2])
		left = total - done
		test := record.Test{Name: match[3], Outcome: ctestOutcome(match[4] + match[5])}
		if test.Outcome != record.TestPassed {
			test.Cause = r.cause(match[5], "")
		}
		keepWorse(tests, test)
	}
	endRun()
	return len(tests) > 0
}

// ctestOutcome follows CTest, for which a test whose program is missing has failed.
func ctestOutcome(status string) record.Outcome {
	switch status {
	case "Passed":
		return record.TestPassed
	case "Skipped", "Not Run (Disabled)":
		return record.TestSkipped
	}
	return record.TestFailed
}

// keepWorse adds a test. Of two runs of one test, a failure counts over a skip, and a skip over a pass.
func keepWorse(tests map[string]record.Test, test record.Test) {
	old := tests[test.Name].Outcome
	if old != record.TestFailed && (old != record.TestSkipped || test.Outcome == record.TestFailed) {
		tests[test.Name] = test
	}
}

// ctestLog adds the tests in a log. It calls some skipped and failed tests passed, so the lists beside it decide.
func (r *reader) ctestLog(file string, tests map[string]record.Test, printed bool) error {
	input, err := r.open(file)
	if err != nil {
		return err
	}
	defer input.Close()
	failed := r.ctestList(file, "LastTestsFailed.log")
	skipped := r.ctestList(file, "LastTestsDisabled.log")

	var name, line string
	var output []byte
	var inOutput, anyFailed bool
	var seen, total int
	lines := bufio.NewScanner(input)
	lines.Buffer(nil, 8<<20)
	for lines.Scan() && seen <= maxTests {
		line = lines.Text()
		switch {
		case inOutput && line != "<end of output>":
			output = appendTail(output, line)
		case inOutput:
			inOutput = false
			test := record.Test{Name: name, Outcome: record.TestPassed}
			if skipped[name] {
				test.Outcome = record.TestSkipped
			}
			if failed[name] {
				anyFailed = true
				test.Outcome = record.TestFailed
				test.Cause = r.ctestCause(string(output), tests[name].Cause)
				delete(tests, name)
			}
			keepWorse(tests, test)
		case line == "Output:" && name != "":
			inOutput = true
			output = output[:0]
			lines.Scan()
		default:
			if match := ctestHeader().FindStringSubmatch(line); match != nil {
				seen++
				total, _ = strconv.Atoi(match[1])
				name = match[2]
			}
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("read it: %w", err)
	}
	if !strings.HasPrefix(line, "End testing:") {
		return fmt.Errorf("it is cut short after %s", text.Count(seen, "test"))
	}
	// The log's total includes the tests that the command did not select.
	if !printed && anyFailed && seen < total && (strings.Contains(r.Command, "--stop-on-failure") || !ctestSelects().MatchString(r.Command)) {
		r.fault(record.StoppedEarly, "CTest stopped with "+text.Count(total-seen, "test")+" yet to run", "")
	}
	return nil
}

// appendTail adds a line to a test's output, and keeps about the last 16 kB, where a failure is mostly told.
func appendTail(output []byte, line string) []byte {
	const kept = 16 << 10
	output = append(output, line+"\n"...)
	if len(output) > 2*kept {
		output = append(output[:0], output[len(output)-kept:]...)
	}
	return output
}

// ctestCause gives a test's output from the first line that names a place, or CTest's own word if it printed nothing.
func (r *reader) ctestCause(output string, status *record.Cause) *record.Cause {
	if strings.TrimSpace(output) == "" {
		return status
	}
	rest := output
	for line := range strings.Lines(output) {
		if place := r.firstPlace(line, ""); place != "" {
			return r.cause(rest, place)
		}
		rest = rest[len(line):]
	}
	return r.cause(output, "")
}

// ctestList reads the names in a list beside the log. CTest leaves an old list in place when it has none to write.
func (r *reader) ctestList(log, list string) map[string]bool {
	file := path.Join(path.Dir(log), list)
	names := map[string]bool{}
	if !r.Since.Wrote(path.Join(r.Tree, file)) {
		return names
	}
	for line := range strings.Lines(r.smallFile(file)) {
		_, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ":")
		names[name] = true
	}
	return names
}
