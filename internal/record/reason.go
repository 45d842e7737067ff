package record

// Reason is one cause of a run's status, in a form that any front can word in its own way.
type Reason struct {
	Kind ReasonKind `json:"kind"`
	// Names are the paths, commands, commits or runs that it is about.
	Names []string `json:"names,omitempty"`
	// Detail is a value or someone else's words, such as a time limit or an agent's error.
	Detail string `json:"detail,omitempty"`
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

// The reasons that the checks give.
const (
	CheckFailed         ReasonKind = "check_failed"
	OptionalCheckFailed ReasonKind = "optional_check_failed"
	CheckRequired       ReasonKind = "check_required"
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
