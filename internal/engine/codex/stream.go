package codex

import (
	"strings"

	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/record"
)

type event struct {
	Type, Message string
	Thread        string `json:"thread_id"`
	Error         struct{ Message string }
	Usage         usage
	Item          item
}

type item struct {
	ID, Type, Text, Message, Server, Tool, Command string
	Changes                                        []struct{ Path string }
}

// stream follows one turn's events.
type stream struct {
	turn *drive.Turn
	// started holds the items that have begun and not ended.
	started map[string]bool
	end     event
}

func (s *stream) handle(e event) {
	switch e.Type {
	case "thread.started":
		s.turn.Began(e.Thread)
	case "item.started":
		s.started[e.Item.ID] = true
		s.call(e.Item)
	case "item.completed":
		if !s.started[e.Item.ID] {
			s.call(e.Item)
		}
		delete(s.started, e.Item.ID)
		s.message(e.Item)
	case "error":
		s.turn.Emit(record.Notice, e.Message)
	case "turn.completed", "turn.failed":
		s.end = e
	}
}

func (s *stream) call(i item) {
	switch t := s.turn; i.Type {
	case "file_change":
		for _, change := range i.Changes {
			t.Call("apply_patch", change.Path)
		}
	case "command_execution":
		t.Use("shell", i.Command, "")
	case "mcp_tool_call":
		t.Call(i.Server+"/"+i.Tool, "")
	case "web_search":
		t.Call(i.Type, "")
	case "collab_tool_call":
		if i.Tool == "spawn_agent" {
			t.Spawn("agent")
		}
	}
}

func (s *stream) message(i item) {
	switch t := s.turn; i.Type {
	case "agent_message":
		t.Say(i.Text)
		t.EndMessage()
	case "reasoning":
		t.Emit(record.Thinking, i.Text)
	case "error":
		t.Emit(record.Notice, i.Message)
	}
}

func (s *stream) verdict(exit drive.Exit) error {
	count(s.turn, s.end.Usage)
	switch s.end.Type {
	case "turn.completed":
		return nil
	case "turn.failed":
		return failures.Classify(s.end.Error.Message)
	default:
		s.turn.Lost = strings.Contains(exit.Said, "no rollout found")
		return failures.Classify(exit.String())
	}
}
