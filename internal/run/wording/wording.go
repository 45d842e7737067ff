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
// The first reason of a run that failed becomes its error, and the reasons of one that passed become warnings.
func Conclude(r record.Result, v verdict.Verdict) record.Result {
	r.Status = v.Status
	r.Verified = v.Verified
	r.Reasons = v.Reasons
	if !v.Status.Passed() {
		r.Error = new(Reason(r.Reason(), r.Role))
		return r
	}
	for _, reason := range v.Reasons {
		r.Warn(Reason(reason, r.Role))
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
	case record.WasCancelled:
		return "the run was cancelled"
	case record.SupervisorDied:
		return "its supervisor died before the run was over"
	case record.NothingToJudge:
		return "there are no uncommitted changes to judge: say what to look at, or name a run with --on"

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
		return "the delegate changed what it was not to change: " + names
	case record.ChangedNothing:
		return "the delegate changed nothing"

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
