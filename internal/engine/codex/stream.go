package codex

import (
	"encoding/json"
	"strings"

	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/home"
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
	ID, Type, Text, Message, Server, Tool string
	Changes                               []struct{ Path string }
}

// usage counts from the thread's start. Input includes the cached tokens.
type usage struct {
	Input     int64 `json:"input_tokens"`
	Cached    int64 `json:"cached_input_tokens"`
	Output    int64 `json:"output_tokens"`
	Reasoning int64 `json:"reasoning_output_tokens"`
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
		t.Call("shell", "")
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
	switch s.end.Type {
	case "turn.completed":
		s.count(s.end.Usage)
		return nil
	case "turn.failed":
		return failures.Classify(s.end.Error.Message)
	default:
		s.turn.Lost = strings.Contains(exit.Said, "no rollout found")
		return failures.Classify(exit.String())
	}
}

// usageFile, in Options.State, holds the thread's total as of the last turn.
const usageFile = "codex-usage.json"

// count takes this turn's share of the thread's total.
func (s *stream) count(total usage) {
	t := s.turn
	var before usage
	if data, err := home.ReadFile(t.Options.State, usageFile); err == nil && t.Conversation == t.Options.Conversation {
		_ = json.Unmarshal(data, &before) // Without a baseline, the total is the best figure.
	}
	cached := max(total.Cached-before.Cached, 0)
	t.Usage = record.Usage{
		InputTokens:     max(total.Input-before.Input-cached, 0),
		OutputTokens:    max(total.Output-before.Output, 0),
		CacheReadTokens: cached,
		ThinkingTokens:  max(total.Reasoning-before.Reasoning, 0),
	}
	data, _ := json.Marshal(total)
	if err := home.WriteFile(t.Options.State, usageFile, data); err != nil {
		t.Warn("the next turn's token count will include this one's: " + err.Error())
	}
}
