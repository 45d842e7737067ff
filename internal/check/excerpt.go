package check

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// An excerpt's size in bytes, the share of it that is kept for the output's end, and the size of one line.
const (
	excerptBytes = 4096
	endBytes     = 800
	lineBytes    = 400
)

// gap stands for lines that are left out.
const gap = "…"

var (
	location = text.Pattern(`\.\w+(:\d+|\(\d+,|", line \d+)`)

	// Plain searches, as a log can have a hundred thousand lines.
	passStarts   = []string{"ok ", "--- PASS", "--- SKIP", "=== ", "PASS", "✓", "✔", "√"}
	failureMarks = []string{"FAIL", "not ok ", "panic", "Traceback", "AssertionError", "error:", "error[", "error TS", "✕", "✖", "●", "*** "}
	troubleMarks = []string{"rror", "ERR", "fail", "Fail", "xception", "xpected", "ssert", "denied", "not permitted", "ead-only", "not found"}
)

// explain returns the excerpt for a trial. It is the failed tests' own assertions if they are the whole story,
// and is otherwise picked from the log. A check that passed, with no failed test, has none.
func explain(trial record.Trial) (string, error) {
	failures := assertions(trial.Report.Tests)
	complete := len(trial.Report.Faults) == 0 && !trial.Check.TimedOut
	if trial.Check.Passed || (failures != "" && complete) {
		return failures, nil
	}
	output, err := os.ReadFile(trial.Check.Log)
	if err != nil {
		return "", fmt.Errorf("read the check's output: %w", err)
	}
	return excerpt(string(output)), nil
}

// assertions lists as many of the failed tests with a cause as fit in an excerpt, and counts the rest.
func assertions(tests []record.Test) string {
	var entries []string
	size := 0
	left := 0
	for _, test := range tests {
		if test.Outcome != record.TestFailed || test.Cause == nil {
			continue
		}
		entry := assertion(test)
		size += len(entry) + 1
		if size > excerptBytes && len(entries) > 0 {
			left++
			continue
		}
		entries = append(entries, entry)
	}
	if left > 0 {
		entries = append(entries, gap+" and "+text.Count(left, "more failed test"))
	}
	return strings.Join(entries, "\n")
}

func assertion(test record.Test) string {
	heading := "FAIL " + text.Line(test.ID(), lineBytes)
	if test.Cause.Place != "" {
		heading += " at " + text.Line(test.Cause.Place, lineBytes)
	}
	message := text.Clip(text.Inert(test.Cause.Message), excerptBytes/2)
	return heading + "\n    " + strings.ReplaceAll(message, "\n", "\n    ")
}

// excerpt picks from a failure's output what explains it: first the lines that declare a failure, with their
// surroundings, then those that name a place or some trouble, and always the end, where runners sum up.
func excerpt(output string) string {
	var lines []string
	for line := range strings.Lines(output) {
		line = strings.TrimRight(text.StripEscapes(line), " \t\r\n")
		line = line[strings.LastIndexByte(line, '\r')+1:] // A progress bar's last state.
		if line != "" && (len(lines) == 0 || line != lines[len(lines)-1]) {
			lines = append(lines, line)
		}
	}

	picked, size := map[int]string{}, 0
	// pick reports whether there is room left. Each line is charged for a gap as well.
	pick := func(i, limit int) bool {
		if _, done := picked[i]; done || i < 0 || i >= len(lines) {
			return true
		}
		line := strings.ReplaceAll(text.Clip(text.Inert(text.Clip(lines[i], lineBytes)), lineBytes), "\n", " ")
		cost := len(line) + len(gap) + 2
		if size+cost > limit {
			return false
		}
		picked[i], size = line, size+cost
		return true
	}
	pickEnd := func(limit int) {
		for i := len(lines) - 1; i >= 0 && pick(i, limit); {
			i--
		}
	}
	pickAround := func(wanted func(line string) bool, offsets ...int) {
		for i, line := range lines {
			if passed(line) || !wanted(line) {
				continue
			}
			for _, offset := range offsets {
				if j := i + offset; j >= 0 && j < len(lines) && !passed(lines[j]) && !pick(j, excerptBytes) {
					return
				}
			}
		}
	}
	pickEnd(endBytes)
	pickAround(func(line string) bool { return containsAny(line, failureMarks) || strings.HasPrefix(line, "E  ") }, 0, 1, 2, -1, 3, -2, 4, 5)
	pickAround(func(line string) bool { return strings.ContainsAny(line, ":(,") && location().MatchString(line) }, 0, 1)
	pickAround(func(line string) bool { return containsAny(line, troubleMarks) }, 0, 1)
	pickEnd(excerptBytes)

	var kept []string
	for i := range lines {
		if line, ok := picked[i]; ok {
			kept = append(kept, line)
		} else if len(kept) == 0 || kept[len(kept)-1] != gap {
			kept = append(kept, gap)
		}
	}
	return strings.Join(kept, "\n")
}

func passed(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasSuffix(line, "... ok") || strings.Contains(line, " PASSED") ||
		slices.ContainsFunc(passStarts, func(start string) bool { return strings.HasPrefix(line, start) })
}

func containsAny(line string, marks []string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(line, mark) })
}
