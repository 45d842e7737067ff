package leftover

import (
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// gradleFailureHeading comes before each failure that Gradle lists at its end.
const gradleFailureHeading = "* What went wrong:"

var (
	gradleTestTask    = text.Pattern(`^> Task (\S*:(?:test\w*Unit|\w+)?[tT]est)(?: (\S+))?$`)
	gradleWorkerEnded = text.Pattern(`Process 'Gradle Test Executor \d+' finished with.*|Test process encountered an unexpected problem.*`)
)

// gradle reads whether Gradle set out to run tests, and what kept it from running them all.
// The tests themselves are in its JUnit XML.
func (r *reader) gradle() {
	for i, line := range r.lines {
		switch {
		case line == gradleFailureHeading:
			r.gradleFailure(r.lines[i+1:])
		case strings.HasPrefix(line, "> Task "):
			r.gradleTask(line)
		}
	}

	reached := map[string]bool{}
	var planned []string
	for line := range strings.Lines(r.GradleNotes) {
		switch event, task, _ := strings.Cut(strings.TrimSpace(line), " "); event {
		case "planned":
			r.started("gradle")
			planned = append(planned, task)
		case "reached":
			reached[task] = true
		}
	}
	failed := r.printed(gradleFailureHeading)
	explained := len(r.report.Faults) > 0
	for _, task := range planned {
		if failed && !explained && !reached[task] {
			r.fault(record.StoppedEarly, "Gradle did not get to the task "+task, "")
		}
	}
	// The init script turns fail-fast off, but a home of the user's choosing does not load it.
	if failed && len(planned) == 0 && strings.Contains(r.Command, "gradle") && strings.Contains(r.Command, "--fail-fast") {
		r.fault(record.StoppedEarly, "Gradle stops at the first failure with --fail-fast", "")
	}
}

func (r *reader) gradleTask(line string) {
	match := gradleTestTask().FindStringSubmatch(line)
	// With the init script's notes, there is no need to guess from a task's name.
	if match == nil || r.GradleNotes != "" {
		return
	}
	r.started("gradle")
	if match[2] == "UP-TO-DATE" && strings.HasSuffix(match[1], ":test") {
		r.fault(record.StoppedEarly, "Gradle took the task "+match[1]+" for up to date, and did not run its tests", "")
	}
}

// gradleFailure reads one of the failures that Gradle lists at its end.
func (r *reader) gradleFailure(lines []string) {
	var failure strings.Builder
	for _, line := range lines {
		if strings.HasPrefix(line, "* ") {
			break
		}
		failure.WriteString(line + "\n")
	}
	message := failure.String()
	r.started("gradle")
	switch ended := gradleWorkerEnded().FindString(message); {
	case ended != "":
		r.fault(record.StoppedEarly, ended, "")
	case strings.Contains(message, "There were failing tests"):
		r.testsFailed = true
	default:
		r.didNotBuild(message)
	}
}
