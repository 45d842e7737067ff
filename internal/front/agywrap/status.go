package agywrap

import (
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/prompt"
	"github.com/locum/locum/internal/util/text"
)

// The wrapper's statuses that the core does not have.
const (
	fallbackSuspected record.Status = "fallback_suspected"
	bundleFailed      record.Status = "bundle_failed"
)

// verdict is a run's ending, in the wrapper's terms.
type verdict struct {
	status record.Status
	reason string
	// real is true when agy's own output shows that it took the task and saw it through.
	real    bool
	coerced bool
}

// judge translates the core's result. sent is agy's prompt.
func (d *delegation) judge(sent string) verdict {
	e, r, launch := d.Envelope, d.run, d.launch
	v := verdict{status: r.Status}
	if r.Error != nil {
		v.reason = *r.Error
	}
	answered := launch != nil && slices.Contains([]record.Status{
		record.PatchReady, record.Success, record.NoChanges, record.ChecksFailed, record.OutOfScope,
		record.PlanGap, record.TestConflict, record.PathMissing,
	}, r.Status)
	if launch != nil && (r.Conversation != "" || r.Usage != record.Usage{}) {
		// locum stops an agy that lingers after its answer.
		v.real = (launch.Stopped && answered) || (!launch.Stopped && launch.ExitCode == 0)
	}
	if answered && !launch.Stopped && launch.ExitCode != 0 {
		return verdict{status: record.Error, reason: fmt.Sprintf("agy answered, but then ended with exit code %d", launch.ExitCode)}
	}
	for _, marker := range []string{"PLAN_GAP", "TEST_CONFLICT", "PATH_MISSING", "FALLBACK_SUSPECTED"} {
		if found, reason := prompt.Marked(r.Answer, sent, marker); answered && found != "" {
			v.status, v.reason = record.Status(strings.ToLower(marker)), marker+": "+text.Line(reason, 500)
			return v
		}
	}
	switch {
	case e.Mode == noWrite && len(d.edits) > 0 && (answered || r.Status == record.Denied):
		v.status, v.reason = record.OutOfScope, "agy tried to write in a no-write run: "+text.List(d.edits, 5)
	case r.Status.Passed() && e.ProvenanceRequired && !v.real:
		v.status, v.coerced = fallbackSuspected, true
		v.reason = "the program answered, but named no conversation and counted no tokens, as agy does"
	case r.Status == record.ChecksFailed && len(r.Checks)+len(r.Commits) == 0:
		v.reason += ": " + e.skipReason()
	case r.Status == record.Timeout || r.Status == record.NoOutput:
		v.reason = strings.NewReplacer("--timeout", "timeout_seconds", "--silence", "no_output_seconds").Replace(v.reason)
	case summary(r.Status) == "":
		v.status, v.reason = record.Error, string(r.Status)+": "+v.reason
	}
	return v
}

// summary is the stock sentence for one of the wrapper's statuses, and "" for any other.
func summary(status record.Status) string {
	return map[record.Status]string{
		record.Success:      "agy finished and changed nothing.",
		record.PatchReady:   "agy finished, and its patch is kept. Your files are unchanged.",
		record.PlanGap:      "agy stopped, because the task leaves a decision open.",
		record.TestConflict: "agy stopped, because the tests contradict the task.",
		record.PathMissing:  "agy stopped, because a path that the task names does not exist.",
		fallbackSuspected:   "It is not certain that agy did this work.",
		record.Timeout:      "agy ran out of time.",
		record.NoOutput:     "agy fell silent, or gave no answer.",
		record.OutOfScope:   "agy went beyond what it was allowed to change.",
		record.ChecksFailed: "The work did not pass its required checks.",
		record.Error:        "The delegation did not finish its task.",
		bundleFailed:        "The evidence bundle could not be written.",
	}[status]
}

const validatedSummary = "Validation only: the envelope is valid, but NOTHING RAN. agy was not launched. " +
	"To delegate, pass --launch-agy, without --validation-only or --dry-run."
