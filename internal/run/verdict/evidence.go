package verdict

import (
	"strings"

	"github.com/locum/locum/internal/record"
)

// Policy is what a run must do to pass. It is settled before the run starts.
type Policy struct {
	record.Demands
	// Consent holds the user's waivers.
	Consent record.Consent
	// KnownFailures are patterns for tests that are waived if they fail on the base, or are flaky. A * matches anything.
	KnownFailures []string
	// Without are patterns for the variables, hosts and paths that the tests may go without.
	Without []string
	// Task is what the delegate was asked. An older failure that it names is one to repair.
	Task string
	// ReadOnly is true for a question, which may change nothing.
	ReadOnly bool
	// WantsChange is true when a delegate was asked for a patch.
	WantsChange bool
	// Advisory checks do not fail the run.
	Advisory bool
	// Scripted is true when the delegate is a shell line.
	Scripted bool
	// Report is what the role's answer must end with.
	Report ReportKind
	// Judges is true for a role that passes or fails the work of others.
	Judges bool
}

// ReportKind says what a role must report. The zero value asks for nothing.
type ReportKind string

// The kinds of report.
const (
	// OwnWork says whether the role finished its own task.
	OwnWork ReportKind = "own work"
	// Judgement passes or fails the work of others.
	Judgement ReportKind = "judgement"
	// TeamPlan is a list of tasks.
	TeamPlan ReportKind = "team plan"
)

// Evidence is all that is known about one attempt.
type Evidence struct {
	// Stop is nil unless the attempt was cut short.
	Stop   *Stop
	Agent  Agent
	Work   Work
	Report Report
	Passes Passes
	// PartReasons are those of the tasks that a team's patch combines.
	PartReasons []record.Reason
	// Review is the run that reviewed a combined patch, if one did.
	Review *record.Result
}

// Stop says why work was cut short. It is an error, so that any stage can return it.
type Stop struct {
	record.Reason
	// Status is how the agent's engine classed its failure. It is set only for record.AgentFailed.
	Status record.Status
}

func (s *Stop) Error() string { return strings.TrimSuffix(string(s.Kind)+": "+s.Detail, ": ") }

// Agent is how the delegate behaved.
type Agent struct {
	// Process is the delegate's last process, or nil if none started.
	Process *record.Launch
	// Identified is true when the agent named its conversation or counted its tokens.
	Identified bool
	// Marker is the word with which its answer gave up, if it did, and MarkerReason is what followed.
	Marker, MarkerReason string
	// Writes are the project's files that its tools tried to write.
	Writes []string
}

// Genuine reports whether the agent's own output shows that it took the task and saw it through.
// locum stops an agent that lingers, so one that was stopped counts if it had answered.
func (a Agent) Genuine(answered bool) bool {
	switch {
	case a.Process == nil || !a.Identified:
		return false
	case a.Process.Stopped:
		return answered
	default:
		return a.Process.ExitCode == 0
	}
}

// Work is what the delegate left in its workspace.
type Work struct {
	// Changed is true when there is a patch to deliver.
	Changed bool
	// Elsewhere describes each piece of work that changes no file of the patch, such as a stash.
	Elsewhere []string
	// OutOfScope are the paths that it changed and was not to change.
	OutOfScope []string
	// Commits are those that it made although the policy forbids them.
	Commits []string
	// Unresolved are the paths that still have the conflict markers that it was to resolve.
	Unresolved []string
	// Altered are the paths that a judge changed in the work that it was to judge.
	Altered []string
}

// Report is what a role's answer says.
type Report struct {
	// Given is true when the answer has a verdict or a plan, and Unclear when that hedges.
	Given, Unclear bool
	// Against says how the report finds against the work. It is empty if it does not.
	Against string
}
