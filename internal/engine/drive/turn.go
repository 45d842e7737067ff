package drive

import (
	"fmt"
	"slices"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/text"
)

// maxNotes bounds each of an outcome's lists, and noteSize each entry.
const maxNotes, noteSize = 50, 300

// Turn is one turn's input, and its outcome so far. It is not safe for concurrent use.
type Turn struct {
	Launcher launch.Launcher
	Options  engine.Options
	Prompt   engine.Prompt

	// Outcome's Answer, if left empty, is the text of the last message.
	engine.Outcome
	// Lost says that the agent does not know the conversation. The turn is then played again in a new one.
	Lost bool
	// MayBeSilent says that an empty answer is no failure.
	MayBeSilent bool
	// OnNoise, if set, gets each line of output that is no record.
	OnNoise func(line []byte)

	emit    func(record.Event)
	message Clipped
	ended   bool
}

// Emit reports one event.
func (t *Turn) Emit(kind record.EventKind, s string) {
	if s != "" {
		t.report(record.Event{Kind: kind, Text: s})
	}
}

// report passes an event on, with the time and the tokens so far.
func (t *Turn) report(e record.Event) {
	e.Time = time.Now()
	e.Usage = t.Usage
	t.emit(e)
}

// Began records the conversation's id.
func (t *Turn) Began(id string) {
	if id != "" && id != t.Conversation {
		t.Conversation = id
		t.Emit(record.Session, id)
	}
}

// Say adds a piece to the agent's current message.
func (t *Turn) Say(piece string) {
	if piece == "" {
		return
	}
	if t.ended && t.message.Len() > 0 {
		t.message = Clipped{}
		t.Emit(record.Text, "\n\n")
	}
	t.Worked, t.ended = true, false
	_, _ = t.message.Write([]byte(piece))
	t.Emit(record.Text, piece)
}

// EndMessage makes the next piece of text begin a new message.
func (t *Turn) EndMessage() { t.ended = true }

// Call reports the start of a tool call. The path is that of the file it writes, or empty.
func (t *Turn) Call(tool, path string) {
	t.Worked, t.ended = true, true
	kind := record.Tool
	if path != "" {
		kind = record.Edit
	}
	t.report(record.Event{Kind: kind, Text: tool, Path: path})
}

// Use reports the start of a tool call that runs a command or reads a path. Either may be empty.
func (t *Turn) Use(tool, command, path string) {
	t.Worked = true
	t.ended = true
	t.report(record.Event{Kind: record.Tool, Text: tool, Command: command, Path: path})
}

// Spawn reports the start of one of the agent's own children.
func (t *Turn) Spawn(name string) {
	t.Worked, t.ended = true, true
	t.Subagents = note(t.Subagents, name)
	t.Emit(record.Subagent, name)
}

// Deny records an action that the agent's approval rules refused.
func (t *Turn) Deny(action string) { t.DeniedActions = note(t.DeniedActions, action) }

// Warn adds a warning to the outcome.
func (t *Turn) Warn(warning string) { t.Warnings = note(t.Warnings, warning) }

// Denial returns the failure of a turn in which the agent was refused something, or nil.
func (t *Turn) Denial() error {
	if len(t.DeniedActions) == 0 {
		return nil
	}
	return &engine.Failure{
		Status: record.Denied,
		Message: fmt.Sprintf("the agent's own approval rules refused %s; allow that in its settings, then continue the run",
			text.List(t.DeniedActions, 5)),
	}
}

func note(list []string, s string) []string {
	s = text.Line(s, noteSize)
	if len(list) >= maxNotes || slices.Contains(list, s) {
		return list
	}
	return append(list, s)
}
