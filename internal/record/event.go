package record

import (
	"strings"
	"time"
)

// EventKind says what an Event reports.
type EventKind string

// The kinds of event. The core emits Step; engines emit the rest.
const (
	// Step is a stage of the pipeline, such as copying or checking.
	Step EventKind = "step"
	// Session carries the agent's conversation id as Text, as soon as it is known.
	Session EventKind = "session"
	// Text is a piece of the agent's own text. Pieces join without a separator.
	Text EventKind = "text"
	// Thinking is a piece of the agent's reasoning.
	Thinking EventKind = "thinking"
	// Tool is the start of a tool call: Text names the tool, never its command line.
	Tool EventKind = "tool"
	// Edit is a Tool that writes the file at Path.
	Edit EventKind = "edit"
	// Subagent is the start of one of the agent's own children: Text names it.
	Subagent EventKind = "subagent"
	// Notice is something passing that is worth showing, such as a retry.
	Notice EventKind = "notice"
)

// Event is one line of a run's progress, in the same form for every engine.
// Text and Path are raw: whoever shows them makes them inert.
type Event struct {
	Time time.Time `json:"time"`
	Kind EventKind `json:"kind"`
	Text string    `json:"text,omitempty"`
	Path string    `json:"path,omitempty"`
}

// Activity says in a few words what the event shows the run to be doing, or "" if it shows nothing.
func (e Event) Activity() string {
	switch e.Kind {
	case Text:
		return "writing"
	case Thinking:
		return "thinking"
	case Edit:
		return "editing " + e.Path
	case Subagent:
		return "subagent " + e.Text
	case Tool:
		return strings.TrimSpace(e.Text + " " + e.Path)
	case Step, Notice:
		return e.Text
	default:
		return ""
	}
}
