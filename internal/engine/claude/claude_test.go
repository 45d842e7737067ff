package claude

import (
	"context"
	"io"
	"slices"
	"testing"

	"github.com/locum/locum/internal/engine"
	et "github.com/locum/locum/internal/engine/enginetest"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/launch"
)

const (
	begun = `{"type":"system","subtype":"init","session_id":"new","permissionMode":"bypassPermissions"}` + "\n"
	done  = `{"type":"result","result":"ok"}`
)

func play(t *testing.T, a et.Agent, o engine.Options) et.Played {
	return et.Play(t, New(), a, o, engine.Prompt{Text: "task"})
}

func TestCaptures(t *testing.T) {
	for name, want := range map[string]et.Verdict{
		"success":           {Says: "Changed hello to goodbye.", Usage: et.Tokens(440, 80, 160)},
		"write":             {Says: "done", Usage: et.Tokens(330, 60, 120)},
		"resume":            {Says: "first", Usage: et.Tokens(110, 20, 40)},
		"structured":        {Says: `{"summary":"ok"}`, Usage: et.Tokens(110, 20, 40)},
		"permission-denied": {Status: record.Denied, Says: "Write, Bash", Usage: et.Tokens(330, 60, 120)},
		"max-turns":         {Status: record.Error, Says: "maximum number of turns", Usage: et.Tokens(110, 20, 40)},
		"resume-unknown":    {Status: record.Error, Says: "No conversation found"},
		"error-401":         {Status: record.AuthRequired, Says: "claude auth login"},
		"no-login":          {Status: record.AuthRequired, Says: "Not logged in"},
		"error-429":         {Status: record.QuotaExhausted, Says: "Rate limit exceeded"},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, et.Printing(et.Capture(t, "claude", name), 0), engine.Options{}).Want(t, want)
		})
	}
}

func TestEventsNameToolsAndSayTextOnce(t *testing.T) {
	p := play(t, et.Printing(begun+`{"type":"stream_event","event":{"delta":{"text":"Look"}}}
{"type":"assistant","message":{"content":[{"type":"text","text":"Look"}]}}
{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Bash","input":{"command":"secret"}}]}}
{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Agent","input":{"subagent_type":"Explore"}}]}}
{"type":"assistant","parent_tool_use_id":"x","message":{"content":[{"type":"text","text":"a child's"}]}}
{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Edit","input":{"file_path":"/a"}}]}}`, 143), engine.Options{})
	if want := []string{"session new", "text Look", "tool Bash", "subagent Explore", "edit Edit /a"}; !slices.Equal(p.Events, want) {
		t.Errorf("events are %q, want %q", p.Events, want)
	}
	if p.Want(t, et.Verdict{Status: record.Error, Says: "143"}); p.Answer != "Look" || !p.Worked {
		t.Errorf("what there was of the turn is lost: %+v", p.Outcome)
	}
}

func TestRetriesOfABadLoginAreCutShort(t *testing.T) {
	play(t, func(ctx context.Context, c launch.Command) int {
		_, _ = io.WriteString(c.Stdout, `{"type":"system","subtype":"api_retry","attempt":2,"error":"authentication_failed"}`+"\n")
		if ctx.Err() == nil {
			t.Error("the process was left to retry")
		}
		return 143
	}, engine.Options{}).Want(t, et.Verdict{Status: record.AuthRequired})
}

func TestLimitKeepsItsResetTime(t *testing.T) {
	p := play(t, et.Printing(`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":1800000000}}
{"type":"result","is_error":true,"api_error_status":429,"result":"No more"}`, 1), engine.Options{})
	if p.Want(t, et.Verdict{Status: record.QuotaExhausted}); p.Failure.Resets.Unix() != 1800000000 {
		t.Errorf("it resets at %v", p.Failure.Resets)
	}
}

func TestUsersOwnDenyRuleOnlyWarns(t *testing.T) {
	p := play(t, et.Printing(begun+`{"type":"result","result":"ok","permission_denials":[{"tool_name":"Read"}]}`, 0), engine.Options{})
	if p.Want(t, et.Verdict{Says: "ok"}); len(p.Warnings) != 1 {
		t.Errorf("warnings are %q", p.Warnings)
	}
}

func TestLostConversationStartsAfresh(t *testing.T) {
	p := play(t, func(ctx context.Context, c launch.Command) int {
		if slices.Contains(c.Args, "--resume") {
			return et.Printing(`{"type":"result","is_error":true,"startup_failure_reason":"resume_target_not_found"}`, 1)(ctx, c)
		}
		return et.Printing(begun+done, 0)(ctx, c)
	}, engine.Options{Conversation: "old"})
	if p.Want(t, et.Verdict{Says: "ok"}); !p.Afresh || p.Conversation != "new" {
		t.Errorf("outcome is %+v", p.Outcome)
	}
}

func FuzzStream(f *testing.F) { et.Fuzz(f, New(), begun+done) }
