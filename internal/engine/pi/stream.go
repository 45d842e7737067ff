package pi

import (
	"cmp"
	"errors"
	"strings"

	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/record"
)

type event struct {
	Type, ID, ToolName, ErrorMessage string
	Aborted                          bool
	Args                             struct{ Path, Command string }
	AssistantMessageEvent            struct{ Type, Delta string }
	Message                          message
}

type message struct {
	Role, Provider, Model, StopReason, ErrorMessage string
	Content                                         []struct{ Type, Text string }
	Usage                                           struct{ Input, Output, CacheRead, CacheWrite, Reasoning int64 }
}

// stream follows one turn's events.
type stream struct {
	turn    *drive.Turn
	last    message
	settled bool
}

func (s *stream) handle(e event) {
	t := s.turn
	switch e.Type {
	case "session":
		t.Began(e.ID)
	case "message_update":
		switch update := e.AssistantMessageEvent; update.Type {
		case "text_delta":
			t.Answer = "" // What there is of this message replaces the one before.
			t.Say(update.Delta)
		case "thinking_delta":
			t.Emit(record.Thinking, update.Delta)
		}
	case "message_end":
		if e.Message.Role == "assistant" {
			s.endMessage(e.Message)
		}
	case "tool_execution_start":
		if e.ToolName == "edit" || e.ToolName == "write" {
			t.Call(e.ToolName, e.Args.Path)
		} else {
			t.Use(e.ToolName, e.Args.Command, e.Args.Path)
		}
	case "auto_retry_start":
		t.Emit(record.Notice, "retrying: "+e.ErrorMessage)
	case "agent_settled":
		s.settled = !e.Aborted
	}
}

func (s *stream) endMessage(m message) {
	t, u := s.turn, m.Usage
	s.last = m
	t.EndMessage()
	t.Usage = t.Usage.Plus(record.Usage{
		InputTokens: u.Input + u.CacheWrite, OutputTokens: u.Output, CacheReadTokens: u.CacheRead, ThinkingTokens: u.Reasoning,
	})
	if m.Model != "" {
		t.Model = m.Provider + "/" + m.Model
	}
	// The final text can differ from the pieces that were streamed.
	var final strings.Builder
	for _, block := range m.Content {
		if block.Type == "text" {
			final.WriteString(block.Text)
		}
	}
	t.Answer = cmp.Or(final.String(), t.Answer)
}

// verdict cannot go by the exit code, which is 0 after a model's error too.
func (s *stream) verdict(exit drive.Exit) error {
	switch {
	case s.last.StopReason == "error":
		return failures.Classify(s.last.ErrorMessage)
	case !s.settled || exit.Code != 0 || s.last.StopReason == "":
		return failures.Classify(exit.String())
	case s.last.StopReason == "length":
		return errors.New("the model's answer was cut off at its length limit; continue the run")
	case s.last.StopReason != "stop":
		return failures.Classify("the model stopped early: " + cmp.Or(s.last.ErrorMessage, s.last.StopReason))
	default:
		return nil
	}
}
