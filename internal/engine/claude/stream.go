package claude

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/record"
)

type event struct {
	Type, Subtype, Model, PermissionMode, Error string
	Session                                     string `json:"session_id"`
	// Parent is set on what a subagent does.
	Parent string `json:"parent_tool_use_id"`

	Message struct {
		ID, Model string
		Content   []block
		Usage     usage
	}
	Synthetic bool `json:"is_api_error_message"`
	Event     struct {
		Delta struct{ Text, Thinking string }
	}

	Attempt int
	Limit   struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`

	Result  string
	Errors  []string
	Usage   usage
	IsError bool   `json:"is_error"`
	Status  int    `json:"api_error_status"`
	Startup string `json:"startup_failure_reason"`
	Denials []struct {
		Tool string `json:"tool_name"`
	} `json:"permission_denials"`
}

type block struct {
	Type, Text, Name string
	Input            struct {
		File     string `json:"file_path"`
		Notebook string `json:"notebook_path"`
		Subagent string `json:"subagent_type"`
		Command  string `json:"command"`
		Path     string `json:"path"`
	}
}

type usage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Details    struct {
		Thinking int64 `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
}

func (u usage) record() record.Usage {
	return record.Usage{InputTokens: u.Input + u.CacheWrite, OutputTokens: u.Output, CacheReadTokens: u.CacheRead, ThinkingTokens: u.Details.Thinking}
}

// stream follows one turn's events.
type stream struct {
	turn *drive.Turn
	// stop ends the process.
	stop func()

	result *event
	// settled is the usage of the results so far: a background task's end brings another.
	settled record.Usage
	// counted is the last message whose usage is in the turn's. Each of its blocks repeats that usage.
	counted string
	// streamed is true when the current block's text has come in pieces.
	streamed, bypassing, signedOut bool
	resets                         time.Time
}

func (s *stream) handle(e event) {
	t := s.turn
	switch e.Type {
	case "system":
		s.system(e)
	case "stream_event":
		if delta := e.Event.Delta; e.Parent == "" {
			s.streamed = s.streamed || delta.Text != ""
			t.Say(delta.Text)
			t.Emit(record.Thinking, delta.Thinking)
		}
	case "assistant":
		if !e.Synthetic {
			s.message(e)
		}
	case "rate_limit_event":
		if e.Limit.Status == "rejected" && e.Limit.ResetsAt > 0 {
			s.resets = time.Unix(e.Limit.ResetsAt, 0)
		}
	case "result":
		s.result, s.settled = &e, s.settled.Plus(e.Usage.record())
		t.Usage = s.settled
		for _, denial := range e.Denials {
			t.Deny(denial.Tool)
		}
	}
}

func (s *stream) system(e event) {
	switch e.Subtype {
	case "init":
		s.turn.Began(e.Session)
		s.turn.Model, s.bypassing = e.Model, e.PermissionMode == "bypassPermissions"
	case "api_retry":
		s.turn.Emit(record.Notice, fmt.Sprintf("retry %d: %s", e.Attempt, e.Error))
		// The first retry may follow a refresh of the token. The others would go on for minutes.
		if e.Error == "authentication_failed" && e.Attempt > 1 {
			s.signedOut = true
			s.stop()
		}
	}
}

func (s *stream) message(e event) {
	t := s.turn
	if e.Message.ID != s.counted {
		// This is all there is when the turn is cut short. A result replaces it.
		s.counted, t.Usage = e.Message.ID, t.Usage.Plus(e.Message.Usage.record())
	}
	if e.Parent == "" {
		t.Model = cmp.Or(e.Message.Model, t.Model)
	}
	for _, b := range e.Message.Content {
		switch {
		case b.Type == "text" && e.Parent == "":
			if !s.streamed {
				t.Say(b.Text)
			}
			s.streamed = false
			t.EndMessage()
		case b.Type != "tool_use":
		case b.Name == "Agent" || b.Name == "Task":
			t.Spawn(cmp.Or(b.Input.Subagent, "general-purpose"))
		case b.Name == "Write" || strings.HasSuffix(b.Name, "Edit"):
			t.Call(b.Name, cmp.Or(b.Input.File, b.Input.Notebook))
		default:
			t.Use(b.Name, b.Input.Command, cmp.Or(b.Input.File, b.Input.Path))
		}
	}
}

// verdict goes by is_error: the subtype is "success" after a failed request too.
func (s *stream) verdict(exit drive.Exit) error {
	t, r := s.turn, s.result
	switch {
	case s.signedOut:
		return failures.SignedOut("authentication failed")
	case r == nil:
		return failures.Classify(exit.String())
	case r.IsError:
		t.Lost = r.Startup == "resume_target_not_found"
		said := cmp.Or(r.Result, strings.Join(r.Errors, "; "), r.Subtype)
		if r.Status == 429 {
			return failures.Exhausted(said, s.resets)
		}
		return failures.Classify(said)
	}
	t.Answer = r.Result
	if s.bypassing && len(t.DeniedActions) > 0 {
		// Only a rule that the user wrote refuses anything now, and the agent was free to work around it.
		t.Warn("your Claude Code settings refused a use of " + strings.Join(t.DeniedActions, ", "))
		return nil
	}
	return t.Denial()
}
