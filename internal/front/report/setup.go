package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/setup"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// ChosenChecks lists the checks that are about to be tried, each with the reason for it.
func ChosenChecks(checks []check.Check, style term.Style) string {
	var out strings.Builder
	for _, c := range checks {
		fmt.Fprintf(&out, "%s  %s\n", style.Bold(text.Line(c.Label(), 200)), style.Dim(text.Line(c.Reason, 200)))
	}
	return out.String()
}

// Tried words how a project's checks fared, and what they lacked.
func Tried(r setup.Report, style term.Style) string {
	var out strings.Builder
	for _, c := range r.Checks {
		out.WriteString(triedCheck(c, style))
	}
	if len(r.Variables) > 0 {
		fmt.Fprintf(&out, "From your shell, the tests got %s.\n", text.List(r.Variables, 20))
	}
	nouns := map[record.ReasonKind]string{
		record.VariableWithheld: "variable", record.HostWithheld: "server", record.NetworkWithheld: "server", record.PathWithheld: "path",
		setup.IgnoredFile: "ignored file",
	}
	for _, need := range r.Needs {
		fmt.Fprintf(&out, "%s They lacked the %s %s.\n", style.Warn("!"), nouns[need.Kind], text.Name(need.Name))
	}
	for _, install := range r.Installs {
		fmt.Fprintf(&out, "%s They lacked the %s %s, which is not installed.\n", style.Warn("!"), install.Kind, text.Name(install.Name))
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&out, "%s %s\n", style.Warn("!"), text.Line(note, 400))
	}
	// Most hints repeat a need, so they wait until the needs are met.
	if len(r.Needs) == 0 {
		for _, hint := range r.Hints {
			fmt.Fprintf(&out, "%s %s\n", style.Warn("!"), text.Line(hint, 400))
		}
	}
	return out.String()
}

func triedCheck(c setup.Check, style term.Style) string {
	mark := style.Good("✓")
	outcome := "passed"
	if !c.Passed {
		mark = style.Bad("✗")
		outcome = fmt.Sprintf("failed with exit code %d", c.ExitCode)
	}
	switch {
	case c.TimedOut:
		outcome = "ran out of time"
	case c.Tests != nil:
		outcome = fmt.Sprintf("%d passed, %d failed, %d skipped", c.Tests.Passed, c.Tests.Failed, c.Tests.Skipped)
	}
	if c.Gate && !c.Passed {
		outcome += ", so runs leave this gate out"
	}
	if c.Passed && !c.Ready {
		mark = style.Warn("!")
	}
	label := check.Check{Command: c.Command, Dir: c.Dir}.Label()
	line := fmt.Sprintf("%s %s: %s\n", mark, text.Line(label, 200), outcome)
	if len(c.Failing) > 0 {
		line += "  Failing: " + text.List(c.Failing, 5) + "\n"
	}
	if !c.Passed {
		line += style.Dim("  Its output is in "+text.Name(c.Log)) + "\n"
	}
	return line
}

// Offer words the settings that would supply what the checks lacked.
func Offer(r setup.Report) string {
	var out strings.Builder
	fmt.Fprintf(&out, "\nThese settings would supply that, for this project alone, in %s:\n", text.Name(r.File))
	for _, addition := range r.Settings() {
		fmt.Fprintf(&out, "  %s: %s\n", addition.Key, text.Name(addition.Value))
	}
	return out.String() + "The project's tests, and every patch that they check, could then use them.\n"
}

// Readiness says whether the project is set up, and if not, what is left to do.
func Readiness(r setup.Report) string {
	switch {
	case r.Ready:
		return "Ready: a patch that keeps these checks passing is verified.\n"
	case len(r.Checks) == 0:
		return "No check was found, so no patch can be verified. Name yours under `checks` in .locum/config.yaml.\n"
	case r.HasNewNeeds():
		return "Not ready. Save those settings with \"locum init --yes\", or dismiss what the tests can do without in `checks.without`.\n"
	}
	return notReady(r) + nextStep(r)
}

// notReady says which patches cannot be verified.
func notReady(r setup.Report) string {
	var unready []string
	othersWork := false
	for _, c := range r.Checks {
		if !c.Ready {
			unready = append(unready, check.Check{Command: c.Command, Dir: c.Dir}.Label())
		}
		othersWork = othersWork || (c.Ready && !c.Gate)
	}
	if othersWork {
		return "Not ready: a patch is not verified if it calls for " + text.List(unready, 5) + ". "
	}
	return "Not ready: no patch is verified until tests run and pass. "
}

func nextStep(r setup.Report) string {
	switch {
	case len(r.Installs) > 0 || slices.ContainsFunc(r.Checks, func(c setup.Check) bool { return !c.Ready && c.Lacks != "" }):
		return "Install what is missing, and run \"locum init\" again.\n"
	case slices.ContainsFunc(r.Checks, func(c setup.Check) bool { return !c.Ready && len(c.Failing) > 0 }):
		return "List the tests that are known to fail in `checks.known_failures`.\n"
	}
	return "If these are not the right checks, name yours under `checks` in .locum/config.yaml.\n"
}
