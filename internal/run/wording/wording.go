// Package wording writes a verdict into a result, with the sentences that result.json holds beside its typed reasons.
// They name the command line's flags. A front with other controls words the reasons itself.
package wording

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/verdict"
	"github.com/locum/locum/internal/util/text"
)

// Conclude returns r as a finished run with that verdict.
// The first reason of a run that failed becomes its error, and the reasons of one that passed become warnings,
// as do those that were waived.
func Conclude(r record.Result, v verdict.Verdict) record.Result {
	r.Status = v.Status
	r.Verified = v.Verified
	r.Reasons = v.Reasons
	r.Tests = v.Tests
	if !v.Status.Passed() {
		r.Error = new(Reason(r.Reason(), r.Role))
	}
	for _, reason := range v.Reasons {
		if reason.Waived {
			r.Warn("waived: " + Reason(reason, r.Role))
		} else if v.Status.Passed() {
			r.Warn(Reason(reason, r.Role))
		}
	}
	return r
}

// Reason words one reason of a run that had the given role.
func Reason(r record.Reason, role string) string {
	names := text.List(r.Names, 5)
	switch r.Kind {
	case record.OutOfTime:
		return fmt.Sprintf("the delegate ran out of time after %s: continue it, or raise --timeout", r.Detail)
	case record.FellSilent:
		return fmt.Sprintf("the delegate printed nothing for %s: continue it, or raise --silence", r.Detail)
	case record.OverCap:
		return fmt.Sprintf("the run passed its cap on %s, which is %s: raise caps.%[1]s in your own config.yaml", names, r.Detail)
	case record.WasCancelled:
		return "the run was cancelled"
	case record.SupervisorDied:
		return "its supervisor died before the run was over"
	case record.NothingToJudge:
		return "there are no uncommitted changes to judge: say what to look at, or name a run with --on"
	case record.NothingToProve:
		return "there is nothing to prove: your files add no change to " + text.Line(r.Detail, 100) + "; for committed work, name where it began with --base"

	case record.GaveUp:
		return "the delegate is stuck: " + cmp.Or(text.Line(r.Detail, 500), "see its answer")
	case record.UncleanExit:
		return "the delegate answered, but then ended with exit code " + r.Detail
	case record.TriedToWrite:
		return "the delegate tried to write in a read-only run: " + names
	case record.NoProvenance:
		return "the program answered, but named no conversation and counted no tokens, as the real agent does"
	case record.ConflictMarkers:
		return "your edits clash with the earlier work, and conflict markers are left in " + names + ": continue this run to resolve them"
	case record.Committed:
		return "the delegate made " + text.Count(len(r.Names), "commit") + ", which it was told not to"
	case record.LeftScope:
		return "these files changed, but were not to: " + names
	case record.ChangedNothing:
		if len(r.Names) > 0 {
			return "the patch is empty, and the delegate's work is elsewhere: " + names
		}
		return "the delegate changed nothing"

	case record.BuildFails:
		return "the tests do not build: " + withDetail(names, r.Detail)
	case record.RunnerStopped:
		return "the tests did not run to their end: " + withDetail(names, r.Detail)
	case record.TestsBroke:
		return "the patch breaks " + tests(r.Names)
	case record.TestsVanished:
		return "with no test edit to explain it, the patch keeps " + text.Count(len(r.Names), "test") + " from running: " + names
	case record.SomethingWithheld:
		return "confinement kept something from " + tests(r.Names)
	case record.CheckLacked:
		return "a check fails with the patch and without it, and confinement kept something from it: " + commands(r.Names)
	case record.VariableWithheld, record.HostWithheld, record.NetworkWithheld, record.PathWithheld:
		return ranWithout(r)
	case record.OldFailureHides:
		return "an older failure kept other tests or steps from running, so it could hide a new one: " + commands(r.Names)
	case record.TestsChanged:
		return "the pass depends on the patch's edits to " + tests(r.Names)
	case record.TestsRemoved:
		return "the patch removes or skips " + tests(r.Names)
	case record.PassNeedsEdits:
		return "without the patch's test edits, this does not pass: " + withDetail(commands(r.Names), r.Detail)
	case record.WrittenForTests:
		return "new code singles out a test's input, detects the runner or cuts a test short, at " + names
	case record.TurnedFlaky:
		return "with the patch, this both failed and passed: " + names
	case record.StillFailing:
		return "the patch leaves " + text.Count(len(r.Names), "test") + " failing as before: " + names
	case record.CheckUnavailable:
		return withDetail("a check that covers this patch could not run", r.Detail) + ": " + names
	case record.NoTestRan:
		return "no test ran, so nothing shows that this patch works: " + commands(r.Names)
	case record.SetupRefused:
		return "no check ran, because " + commands([]string{r.Detail}) + " was refused " + names
	case record.NeverRan:
		return "the base could not show whether it is the patch that skips " + tests(r.Names)
	case record.CheckFailed:
		return "a check failed: " + commands(r.Names)
	case record.OptionalCheckFailed:
		return "an optional check failed: " + commands(r.Names)
	case record.CheckRequired:
		return "a check is required, and none ran"

	case record.FoundAgainst:
		return "the " + role + " " + r.Detail
	case record.AlteredJudgedWork:
		return "the " + role + " changed the work that it was to judge, so its verdict is of something else: " + names
	case record.UnclearVerdict:
		return "the " + role + "'s verdict is unclear, which is not a pass: continue the run to ask for a plain one"
	case record.NoVerdict:
		return "the " + role + ` gave no verdict, which is not a pass: its answer needs a line that starts with "VERDICT:"`
	case record.NoPlan:
		return "the " + role + " gave no plan: its answer has no YAML block with a list of tasks"
	case record.ReviewFailed:
		return fmt.Sprintf("the review, run %s, did not pass: %s", names, r.Detail)
	default:
		return cmp.Or(r.Detail, string(r.Kind))
	}
}

// commands joins shell lines into one bounded line.
func commands(lines []string) string { return text.Line(strings.Join(lines, "; "), 200) }

// tests counts tests, and names the first few.
func tests(names []string) string { return text.Count(len(names), "test") + ": " + text.List(names, 5) }

func withDetail(subject, detail string) string {
	if detail == "" {
		return subject
	}
	return subject + " (" + text.Line(detail, 200) + ")"
}

// DeniedHosts says which hosts a run was refused, and gives the flags that allow them.
func DeniedHosts(denied []string) string {
	const shown = 5
	flags := " --allow-host " + strings.Join(denied[:min(len(denied), shown)], " --allow-host ")
	return "the run was refused " + text.List(denied, shown) + ": if it should get through, add" + flags
}
