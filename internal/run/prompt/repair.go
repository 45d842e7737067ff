package prompt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// shownFailures is the most failures that a repair is told about one by one.
const shownFailures = 15

const (
	repairOpening = "Your work was checked in a clean copy, without ignored files or edits to dependencies, and it failed. Fix the cause."
	repairClosing = "Do not bend the code to fit a test that is wrong. If the task changes what a test expects, update that test and say so. " +
		"If a test contradicts the task and you cannot tell which is right, stop, and end with a line that starts with TEST_CONFLICT: and the reason."
)

// CarryOn is the task of a continued run that was given none.
func CarryOn(earlier record.Result) string {
	switch {
	case earlier.Status == record.ChecksFailed || earlier.Status == record.NoRegressions:
		return Repair(earlier.Checks, earlier.Tests)
	case earlier.Status == record.NeedsReview:
		return "Your work passes its checks, but a person has to review it, because " + *earlier.Error + ". " +
			"If the task calls for that, keep it and explain why. If it does not, take it back and mend the code."
	case earlier.Status == record.Rejected && earlier.Review != "":
		task := "A review rejected the work in your files. Fix what it found."
		for _, f := range earlier.Findings {
			task += fmt.Sprintf("\n\n%s, at %s:%d:\n%s", f.Severity, f.File, f.Line, Fence(f.Message))
		}
		return task
	}
	task := fmt.Sprintf("Your last turn ended as %s. Carry on from where you stopped, and finish what was asked.", earlier.Status)
	if len(earlier.OutOfScope) > 0 {
		task += " First undo your changes to these paths, which are out of scope:\n\n" + bullets(earlier.OutOfScope)
	}
	return task
}

// Repair is the task that hands back what the patch broke, or was asked to fix. tests is nil without per-test results.
func Repair(checks []record.Check, tests *record.Tests) string {
	var wanted []record.Failure
	var older []string
	if tests != nil {
		wanted = slices.DeleteFunc(slices.Clone(tests.Failures), func(f record.Failure) bool { return !f.Wanted })
		older = slices.DeleteFunc(slices.Clone(tests.StillFailing), func(name string) bool {
			return slices.ContainsFunc(wanted, func(f record.Failure) bool { return f.Name == name })
		})
	}

	parts := []string{repairOpening}
	for _, c := range checks {
		// The runner's own words about each test say more than the output, and keep older failures apart.
		toldByTests := !c.JudgedWhole() && len(wanted) > 0 && !c.TimedOut
		if !c.Passed {
			parts = append(parts, failedCheck(c, !toldByTests))
		}
	}
	for _, f := range wanted[:min(len(wanted), shownFailures)] {
		parts = append(parts, failedTest(f))
	}
	if len(wanted) > shownFailures {
		parts = append(parts, "More tests fail than are shown here. Run the checks to see them.")
	}
	if len(older) > 0 {
		parts = append(parts, "These are older failures, which were there before your work. They are not yours to fix:\n\n"+Fence(text.List(older, 20)))
	}
	return strings.Join(append(parts, repairClosing), "\n\n")
}

func failedCheck(c record.Check, withOutput bool) string {
	told := fmt.Sprintf("`%s` exited with %d", c.Command, c.ExitCode)
	if c.TimedOut {
		told += ", out of time"
	}
	if !withOutput {
		return told + "."
	}
	if c.FailsOnBase {
		told += " (it also fails without your work)"
	}
	return told + ":\n\n" + Fence(c.Excerpt)
}

func failedTest(f record.Failure) string {
	heading := "Your work breaks this:"
	if f.Older {
		heading = "This failed before your work, and still does:"
	}
	return heading + "\n\n" + Fence(strings.TrimSpace(f.Name+" "+f.Place)+"\n"+f.Message)
}
