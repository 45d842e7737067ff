package agy

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

const maxAnswer = 16 << 20

var editTools = []string{"write_file", "edit_file", "write_to_file", "replace_file_content", "multi_replace_file_content"}

// turn follows the messages of one turn.
type turn struct {
	emit func(record.Event)
	// outcome starts with the conversation that is to be resumed, if any.
	outcome engine.Outcome
	// heard is true once any message has come.
	heard  bool
	result *result

	// answer is the text of step answerStep, the latest to have any.
	answer     strings.Builder
	answerStep int
	// A step is sent again with each update, so these remember what was reported.
	steps map[int]*stepState
}

type stepState struct{ tool, subagents, counted bool }

func newTurn(conversation, model string, emit func(record.Event)) *turn {
	return &turn{emit: emit, outcome: engine.Outcome{Conversation: conversation, Model: model}, answerStep: -1, steps: map[int]*stepState{}}
}

func (t *turn) event(kind record.EventKind, what, path string) {
	t.emit(record.Event{Time: time.Now(), Kind: kind, Text: what, Path: path, Usage: t.outcome.Usage})
}

func (t *turn) warn(warning string) {
	if !slices.Contains(t.outcome.Warnings, warning) {
		t.outcome.Warnings = append(t.outcome.Warnings, warning)
	}
}

func (t *turn) take(m message) {
	t.heard = true
	switch {
	case m.skipped:
		t.warn("one of agy's progress records was too long to read")
	case m.Init != nil:
		t.outcome.Model = m.Init.Model
		t.identify(m.Conversation)
	case m.Step != nil:
		t.step(m.Step)
	case m.Result != nil:
		t.result = m.Result
		if m.Result.Conversation != t.outcome.Conversation {
			t.identify(m.Result.Conversation)
		}
	}
}

// identify notes the conversation. Given an id that it does not know, agy just begins another.
func (t *turn) identify(id string) {
	if id == "" || checkValue("", id) != nil {
		return
	}
	if t.outcome.Conversation != "" && t.outcome.Conversation != id {
		t.outcome.Afresh = true
	}
	t.outcome.Conversation = id
	t.event(record.Session, id, "")
}

func (t *turn) step(s *step) {
	state := t.steps[s.Index]
	if state == nil {
		state = &stepState{}
		t.steps[s.Index] = state
	}
	if s.Usage != nil && !state.counted {
		state.counted = true
		t.outcome.Usage = t.outcome.Usage.Plus(*s.Usage)
		t.outcome.ContextTokens = s.Usage.InputTokens + s.Usage.CacheReadTokens + s.Usage.OutputTokens
	}
	switch s.Type {
	case "agent_response":
		t.text(s)
	case "tool", "subagent":
		t.outcome.Worked = true
		if !state.tool {
			state.tool = true
			t.tool(s)
		}
		if children := s.SubagentInfo.Subagents; len(children) > 0 && !state.subagents {
			state.subagents = true
			for _, child := range children {
				name := cmp.Or(child.Role, child.Type)
				t.outcome.Subagents = append(t.outcome.Subagents, name)
				t.event(record.Subagent, name, "")
			}
		}
	case "error_message":
		t.event(record.Notice, "agy's model call failed", "")
	}
}

func (t *turn) text(s *step) {
	if s.Thinking != "" {
		t.event(record.Thinking, s.Thinking, "")
	}
	if s.Text == "" {
		return
	}
	if s.Index != t.answerStep {
		if strings.TrimSpace(s.Text) == "" {
			return // a blank step must not displace the answer
		}
		t.answer.Reset()
		t.answerStep = s.Index
	}
	t.outcome.Worked = true
	if t.answer.Len() < maxAnswer {
		t.answer.WriteString(s.Text)
	} else {
		t.warn("agy's answer is longer than 16 MiB, so only its start is kept")
	}
	t.event(record.Text, s.Text, "")
}

func (t *turn) tool(s *step) {
	p := s.ToolInfo.Parameters
	if path := cmp.Or(p.Path, p.TargetFile); path != "" && slices.Contains(editTools, s.Tool) {
		t.event(record.Edit, s.Tool, path)
		return
	}
	t.emit(record.Event{
		Time:    time.Now(),
		Kind:    record.Tool,
		Text:    text.Line(cmp.Or(p.ToolName, s.Tool), 80),
		Path:    cmp.Or(p.Path, p.AbsolutePath),
		Command: p.CommandLine,
		Usage:   t.outcome.Usage,
	})
}

// finalAnswer is the last step that has text. The result's own response has the narration in it too,
// and after a failure it can be that of the turn before.
func (t *turn) finalAnswer() string {
	answer := t.answer.String()
	if answer == "" && t.result != nil && t.result.Status == "SUCCESS" {
		answer = t.result.Response
		if structured := string(t.result.Structured); strings.TrimSpace(answer) == "" && structured != "null" {
			answer = structured
		}
	}
	return strings.TrimRight(answer, " \t\r\n")
}

// answered reports whether the turn succeeded.
func (t *turn) answered() bool { return t.result.succeeded() && t.finalAnswer() != "" }

// conclude judges the turn. exitCode is nil while the process lives.
func (t *turn) conclude(r report, exitCode *int) engine.Outcome {
	for _, warning := range r.warnings {
		t.warn(warning)
	}
	o := t.outcome
	o.Answer, o.ExitCode = t.finalAnswer(), exitCode
	o.Worked = o.Worked || o.Answer != ""
	if t.result != nil {
		o.DeniedActions = t.result.deniedActions()
		if o.Usage == (record.Usage{}) && t.result.Turns == 1 {
			o.Usage = t.result.Usage // later results add up the whole conversation
		}
	}
	if t.answered() && !r.timedOut {
		return o
	}
	code := 0
	if exitCode != nil {
		code = *exitCode
	}
	o.Failure = explain(t.result, r, code)
	o.Failure.Transient = o.Failure.Transient && !o.Worked
	return o
}
