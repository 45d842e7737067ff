package record

import (
	"fmt"
	"strings"
	"time"
)

// EventKind says what an Event reports.
type EventKind string

// The kinds of event that the core emits.
const (
	// StageEvent is the start of a stage of the pipeline.
	StageEvent EventKind = "stage"
	// CheckEvent is the start of a check: Text is its command, and Pass says on which tree it runs.
	CheckEvent EventKind = "check"
	// Step is a stage or a check as the first release stored it, with a sentence as its Text.
	Step EventKind = "step"
)

// The kinds of event that engines emit.
const (
	// Session carries the agent's conversation id as Text, as soon as it is known.
	Session EventKind = "session"
	// Text is a piece of the agent's own text. Pieces join without a separator.
	Text EventKind = "text"
	// Thinking is a piece of the agent's reasoning.
	Thinking EventKind = "thinking"
	// Tool is the start of a tool call: Text names the tool, and Command or Path is what it runs or reads, if that is known.
	Tool EventKind = "tool"
	// Edit is a Tool that writes the file at Path.
	Edit EventKind = "edit"
	// Subagent is the start of one of the agent's own children: Text names it.
	Subagent EventKind = "subagent"
	// Notice is something passing that is worth showing, such as a retry.
	Notice EventKind = "notice"
)

// Stage is a part of the pipeline.
type Stage string

// The stages, in the order in which a run can meet them.
const (
	// AwaitRun waits for the run that Text names.
	AwaitRun Stage = "await_run"
	// AwaitWorkspace waits for the one workspace in which a conversation can resume, and then copies.
	AwaitWorkspace Stage = "await_workspace"
	// Copy takes the snapshot. A long one reports again, with Count of Total files done.
	Copy Stage = "copy"
	// AwaitTurn waits for another turn of the same conversation.
	AwaitTurn Stage = "await_turn"
	// AwaitPlace waits until fewer than Total runs are at work.
	AwaitPlace  Stage = "await_place"
	ChooseModel Stage = "choose_model"
	// Turn and Repair have the engine's name as Text. A repair is number Count of Total.
	Turn   Stage = "turn"
	Repair Stage = "repair"
	// Steer gives the delegate the new direction in Text.
	Steer   Stage = "steer"
	Capture Stage = "capture"
	Clean   Stage = "clean"
	// AwaitChecks waits for other runs' checks, with which this run's must not overlap.
	AwaitChecks Stage = "await_checks"
	// AwaitBase waits for the base pass, which began while the delegate worked.
	AwaitBase Stage = "await_base"
	// Recheck checks a patch again, because the project has changed since its verdict.
	Recheck Stage = "recheck"
	// MakeBranch and Push have the branch's name as Text.
	MakeBranch Stage = "branch"
	Push       Stage = "push"
	ApplyPatch Stage = "apply"
)

// Pass is one run of the checks on one tree.
type Pass string

// The passes.
const (
	// BasePass runs on the project without the patch.
	BasePass Pass = "base"
	// PatchedPass runs on what the user would get.
	PatchedPass Pass = "patched"
	// OriginalPass runs the user's own tests, as they were, on the patch's code.
	OriginalPass Pass = "original_tests"
	// NewTestsPass runs the patch's tests without its code.
	NewTestsPass Pass = "new_tests"
	// CrossPass runs the tests of one candidate in a race on the code of another.
	CrossPass Pass = "cross_tests"
)

// Event is one line of a run's progress, in the same form for every engine.
// Text, Path and Command are raw: whoever shows them makes them inert.
type Event struct {
	Time  time.Time `json:"time"`
	Kind  EventKind `json:"kind"`
	Stage Stage     `json:"stage,omitempty"`
	Pass  Pass      `json:"pass,omitempty"`
	Text  string    `json:"text,omitempty"`
	Path  string    `json:"path,omitempty"`
	// Command is a tool's shell line. A run masks its secrets before anything is stored or shown.
	Command string `json:"command,omitempty"`
	Count   int    `json:"count,omitempty"`
	Total   int    `json:"total,omitempty"`
	// Again marks a check that is repeated, to see whether its outcome holds.
	Again bool `json:"again,omitempty"`
	// InReview marks an event that comes from the review of this run's patch.
	InReview bool `json:"in_review,omitempty"`
	// Usage is what the agent's turn has used so far, if the agent has said. It goes into the live result, not into the log.
	Usage Usage `json:"-"`
}

// Watcher hears a run's events, one at a time. It must not block.
type Watcher func(Event)

// Begin returns the event for the start of a stage.
func Begin(stage Stage) Event { return Event{Kind: StageEvent, Stage: stage} }

// FromCore reports whether the event marks the run's own progress, and not its agent's.
func (e Event) FromCore() bool {
	return e.Kind == StageEvent || e.Kind == CheckEvent || e.Kind == Step
}

// Activity says in a few words what the event shows the run to be doing, or "" if it shows nothing.
// A live result holds these words, and a front may use them or choose its own.
func (e Event) Activity() string {
	if e.InReview {
		e.InReview = false
		return "review: " + e.Activity()
	}
	switch e.Kind {
	case StageEvent:
		return e.stageActivity()
	case CheckEvent:
		return e.checkActivity()
	case Text:
		return "writing"
	case Thinking:
		return "thinking"
	case Edit:
		return "editing " + e.Path
	case Subagent:
		return "subagent " + e.Text
	case Tool:
		if e.Command != "" {
			return "$ " + e.Command
		}
		return strings.TrimSpace(e.Text + " " + e.Path)
	case Step, Notice:
		return e.Text
	default:
		return ""
	}
}

func (e Event) stageActivity() string {
	switch e.Stage {
	case AwaitRun:
		return "waiting for run " + e.Text
	case AwaitWorkspace:
		return "waiting for the conversation's workspace, then copying the project"
	case Copy:
		if e.Total > 0 {
			return fmt.Sprintf("copying the project (%d of %d files)", e.Count, e.Total)
		}
		return "copying the project"
	case AwaitTurn:
		return "waiting for another turn of this conversation"
	case AwaitPlace:
		return fmt.Sprintf("waiting for a place (max_runs is %d)", e.Total)
	case ChooseModel:
		return "choosing the model"
	case Turn:
		return e.Text + " is working"
	case Repair:
		return fmt.Sprintf("%s is repairing (%d of %d)", e.Text, e.Count, e.Total)
	case Steer:
		return "steered: " + e.Text
	case Capture:
		return "collecting the changes"
	case Clean:
		return "cleaning the workspace"
	case AwaitChecks:
		return "waiting for the checks of another run"
	case AwaitBase:
		return "waiting for the checks without the patch"
	case MakeBranch:
		return "making the branch " + e.Text
	case Recheck:
		return "your files have changed since the verdict, so the patch is checked again"
	case Push:
		return "pushing the branch " + e.Text
	case ApplyPatch:
		return "applying the patch"
	default:
		return string(e.Stage)
	}
}

func (e Event) checkActivity() string {
	doing := "checking"
	if e.Again {
		doing += " again"
	}
	switch e.Pass {
	case BasePass:
		doing += " without the patch"
	case OriginalPass:
		doing += " with your own tests"
	case NewTestsPass:
		doing += " the new tests without the code"
	}
	return doing + ": " + e.Text
}
