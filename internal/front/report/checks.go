package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// Checks is a line for each check, with the start of its output if no named test explains its failure.
func Checks(r record.Result, o Options) []string {
	s := o.Style
	if len(r.Checks) == 0 && r.Status == record.PatchReady {
		return []string{s.Warn("unverified: no check ran, so nothing shows that this patch works (name one with --check)")}
	}
	var lines, whole []string
	for _, c := range r.Checks {
		lines = append(lines, checkLine(r, c, s))
		if !c.Passed && !explained(r, c) {
			lines = append(lines, excerpt(c, o)...)
		}
		// The first release recorded no pass, and never looked for per-test results.
		if c.JudgedWhole() && !c.Setup && c.Pass != "" {
			whole = append(whole, c.Command)
		}
	}
	switch {
	case len(whole) == 0:
	case len(whole) == len(r.Checks):
		lines = append(lines, s.Dim("judged whole: there were no per-test results"))
	default:
		lines = append(lines, s.Dim("judged whole, with no per-test results: "+text.Line(strings.Join(whole, "; "), 200)))
	}
	return lines
}

func checkLine(r record.Result, c record.Check, s term.Style) string {
	command := text.Line(c.Command, 200)
	why := s.Dim(" (" + text.Line(c.Reason, 200) + ")")
	outcome := fmt.Sprintf("failed with exit code %d", c.ExitCode)
	switch {
	case c.Passed:
		return s.Good("✓ ") + command + s.Dim("  passed in "+term.Elapsed(c.Took())) + why
	case c.TimedOut:
		outcome = "ran out of time"
	case explained(r, c) && onlyOlderFail(r):
		return s.Warn("! ") + command + "  " + s.Warn("fails only on older failures") + why
	case c.ExitCode == 0:
		outcome = "exited with 0, but its tests did not pass"
	}
	return s.Bad("✗ ") + command + "  " + s.Bad(outcome) + why
}

// explained reports whether the failures of named tests say why a check failed, so that its output would only repeat them.
func explained(r record.Result, c record.Check) bool {
	if c.JudgedWhole() || r.Tests == nil || c.TimedOut {
		return false
	}
	failedWhole := slices.ContainsFunc(r.Reasons, func(reason record.Reason) bool {
		return (reason.Kind == record.CheckFailed || reason.Kind == record.CheckLacked) && slices.Contains(reason.Names, c.Command)
	})
	return !failedWhole && slices.ContainsFunc(r.Tests.Failures, func(f record.Failure) bool { return f.Message != "" })
}

func onlyOlderFail(r record.Result) bool {
	return r.Status.BrokeNothing() && r.Reason().Kind != record.OptionalCheckFailed && len(r.Tests.StillFailing) > 0
}

// excerpt is the start of a failed check's output, and where the rest is.
func excerpt(c record.Check, o Options) []string {
	lines, cut := quote(c.Excerpt, o.Rows, o.Style)
	if cut && o.Rows > 0 {
		lines = append(lines, o.Style.Dim("  │ … the rest is in "+text.Name(c.Log)))
	}
	return lines
}

// quote sets the first lines of someone else's words behind a bar, and reports whether there were more.
func quote(words string, limit int, s term.Style) (lines []string, cut bool) {
	for line := range strings.Lines(strings.TrimSpace(text.Inert(words))) {
		if len(lines) == limit {
			return lines, true
		}
		lines = append(lines, s.Dim("  │ ")+oneLine(line, 300))
	}
	return lines, false
}

// oneLine makes a line inert and bounds it. Unlike text.Line, it keeps the indentation.
func oneLine(line string, limit int) string {
	line = strings.TrimSuffix(text.Inert(line), "\n")
	return strings.ReplaceAll(text.Clip(line, limit), "\n", " ")
}
