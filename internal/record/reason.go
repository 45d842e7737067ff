package record

// Reason is one cause of a run's status, in a form that any front can word in its own way.
type Reason struct {
	Kind ReasonKind `json:"kind"`
	// Names are the paths, commands, commits or runs that it is about.
	Names []string `json:"names,omitempty"`
	// Detail is a value or someone else's words, such as a time limit or an agent's error.
	Detail string `json:"detail,omitempty"`
	// Waived is true when the user has said that this is not to count.
	Waived bool `json:"waived,omitempty"`
}

// ReasonKind says what a Reason reports.
type ReasonKind string

// The reasons for which work is cut short.
const (
	// AgentFailed and LocumFailed have the error as their Detail.
	AgentFailed ReasonKind = "agent_failed"
	LocumFailed ReasonKind = "locum_failed"
	// OutOfTime and FellSilent have the limit as their Detail.
	OutOfTime      ReasonKind = "out_of_time"
	FellSilent     ReasonKind = "fell_silent"
	WasCancelled   ReasonKind = "cancelled"
	SupervisorDied ReasonKind = "supervisor_died"
	NothingToJudge ReasonKind = "nothing_to_judge"
	// OverCap names "memory", "processes" or "disk", and has the cap as its Detail.
	OverCap ReasonKind = "over_cap"
	// NothingToProve has, as its detail, the name of the commit that the user's files were compared with.
	NothingToProve ReasonKind = "nothing_to_prove"
)

// The reasons that lie in what the delegate did.
const (
	// GaveUp names the marker, and has the delegate's own reason as its Detail.
	GaveUp ReasonKind = "gave_up"
	// UncleanExit has the exit code as its Detail.
	UncleanExit     ReasonKind = "unclean_exit"
	TriedToWrite    ReasonKind = "tried_to_write"
	NoProvenance    ReasonKind = "no_provenance"
	ConflictMarkers ReasonKind = "conflict_markers"
	Committed       ReasonKind = "committed"
	LeftScope       ReasonKind = "left_scope"
	ChangedNothing  ReasonKind = "changed_nothing"
)

// The reasons for which the checks fail a patch.
const (
	// BuildFails and RunnerStopped name suites, or else the check, and have the runner's words as their Detail.
	BuildFails    ReasonKind = "build_fails"
	RunnerStopped ReasonKind = "runner_stopped"
	TestsBroke    ReasonKind = "tests_broke"
	// TestsVanished names tests that are gone or skipped, with no test edit to explain it.
	TestsVanished ReasonKind = "tests_vanished"
	// CheckFailed names checks that failed for a cause other than a named test.
	CheckFailed ReasonKind = "check_failed"
	// SomethingWithheld names tests that fail for want of what locum kept from them.
	SomethingWithheld ReasonKind = "something_withheld"
	// OldFailureHides names checks in which an older failure kept other tests or steps from running.
	OldFailureHides ReasonKind = "old_failure_hides"
	CheckRequired   ReasonKind = "check_required"
)

// The reasons for which a patch needs review.
const (
	// TestsChanged names tests that pass only as the patch has edited them.
	TestsChanged ReasonKind = "tests_changed"
	// TestsRemoved names tests that its test edits remove or skip.
	TestsRemoved ReasonKind = "tests_removed"
	// PassNeedsEdits names suites or checks that, without its test edits, fail as a whole.
	PassNeedsEdits ReasonKind = "pass_needs_edits"
	// WrittenForTests names the places of special cases.
	WrittenForTests ReasonKind = "written_for_tests"
	// TurnedFlaky names tests or checks that both failed and passed with the patch, and were not seen to without it.
	TurnedFlaky ReasonKind = "turned_flaky"
)

// The reasons for which a patch that breaks nothing is not verified.
const (
	StillFailing ReasonKind = "still_failing"
	// CheckUnavailable names the changed files whose check could not run, or that check. Its detail says what is missing.
	CheckUnavailable ReasonKind = "check_unavailable"
	// NoTestRan names checks whose runners found no test, or skipped them all.
	NoTestRan ReasonKind = "no_test_ran"
	// SetupRefused names the hosts that a failed install was refused, so that no check ran. Its Detail is the command.
	SetupRefused ReasonKind = "setup_refused"
	// NeverRan names tests that are skipped with the patch, and that the base could not run either.
	NeverRan            ReasonKind = "never_ran"
	OptionalCheckFailed ReasonKind = "optional_check_failed"
)

// The reasons that lie in a role's report.
const (
	// FoundAgainst has what the role said as its Detail.
	FoundAgainst      ReasonKind = "found_against"
	AlteredJudgedWork ReasonKind = "altered_judged_work"
	UnclearVerdict    ReasonKind = "unclear_verdict"
	NoVerdict         ReasonKind = "no_verdict"
	NoPlan            ReasonKind = "no_plan"
	// ReviewFailed names the review's run, and has that run's error as its Detail.
	ReviewFailed ReasonKind = "review_failed"
)
