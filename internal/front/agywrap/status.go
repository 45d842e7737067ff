package agywrap

import (
	"fmt"
	"slices"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/verdict"
	"github.com/locum/locum/internal/util/text"
)

// bundleFailed is the wrapper's status for a bundle that it could not write. It says nothing about the run.
const bundleFailed record.Status = "bundle_failed"

// markers are the words with which agy gives up, in the wrapper's order of precedence.
var markers = []string{"PLAN_GAP", "TEST_CONFLICT", "PATH_MISSING", "FALLBACK_SUSPECTED"}

// ending is the core's verdict, in the wrapper's terms.
type ending struct {
	status record.Status
	reason string
	// real is true when agy's own output shows that it took the task and saw it through.
	real bool
	// coerced is true when only the demand for provenance kept the run from passing.
	coerced bool
}

// translate words the core's result as the wrapper would. launch is agy's last process, or nil.
func translate(r record.Result, launch *record.Launch, e Envelope) ending {
	answered := slices.Contains([]record.Status{
		record.PatchReady, record.Success, record.NoChanges, record.ChecksFailed, record.OutOfScope,
		record.NeedsReview, record.NoRegressions,
		record.PlanGap, record.TestConflict, record.PathMissing, record.FallbackSuspected,
	}, r.Status)
	agent := verdict.Agent{Process: launch, Identified: r.Conversation != "" || r.Usage != record.Usage{}}
	end := ending{status: r.Status, real: agent.Genuine(answered), coerced: r.Reason().Kind == record.NoProvenance}
	if r.Error == nil {
		return end
	}
	end.reason = reason(r, e)
	if summary(r.Status) == "" {
		// The wrapper has no such status, so its text leads with locum's.
		end.status = nearestStatus(r.Status)
		end.reason = string(r.Status) + ": " + end.reason
	}
	return end
}

// nearestStatus is the wrapper's failure for a status that it does not have.
func nearestStatus(status record.Status) record.Status {
	if status == record.NeedsReview || status == record.NoRegressions {
		return record.ChecksFailed
	}
	return record.Error
}

// reason words why a run did not pass, and names the envelope's fields where locum would name its flags.
func reason(r record.Result, e Envelope) string {
	switch why := r.Reason(); why.Kind {
	case record.GaveUp:
		return why.Names[0] + ": " + text.Line(why.Detail, 500)
	case record.UncleanExit:
		return "agy answered, but then ended with exit code " + why.Detail
	case record.TriedToWrite:
		return "agy tried to write in a no-write run: " + text.List(why.Names, 5)
	case record.NoProvenance:
		return "the program answered, but named no conversation and counted no tokens, as agy does"
	case record.CheckRequired:
		return *r.Error + ": " + e.skipReason()
	case record.OutOfTime:
		return fmt.Sprintf("the delegate ran out of time after %s: continue it, or raise timeout_seconds", why.Detail)
	case record.FellSilent:
		return fmt.Sprintf("the delegate printed nothing for %s: continue it, or raise no_output_seconds", why.Detail)
	default:
		return *r.Error
	}
}

// summary is the stock sentence for one of the wrapper's statuses, and "" for any other.
func summary(status record.Status) string {
	return map[record.Status]string{
		record.Success:           "agy finished and changed nothing.",
		record.PatchReady:        "agy finished, and its patch is kept. Your files are unchanged.",
		record.PlanGap:           "agy stopped, because the task leaves a decision open.",
		record.TestConflict:      "agy stopped, because the tests contradict the task.",
		record.PathMissing:       "agy stopped, because a path that the task names does not exist.",
		record.FallbackSuspected: "It is not certain that agy did this work.",
		record.Timeout:           "agy ran out of time.",
		record.NoOutput:          "agy fell silent, or gave no answer.",
		record.OutOfScope:        "agy went beyond what it was allowed to change.",
		record.ChecksFailed:      "The work did not pass its required checks.",
		record.Error:             "The delegation did not finish its task.",
		bundleFailed:             "The evidence bundle could not be written.",
	}[status]
}

const validatedSummary = "Validation only: the envelope is valid, but NOTHING RAN. agy was not launched. " +
	"To delegate, pass --launch-agy, without --validation-only or --dry-run."
