package acp

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/locum/locum/internal/engine"
	et "github.com/locum/locum/internal/engine/enginetest"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/launch"
)

type message struct {
	ID     json.RawMessage `json:"id,omitempty"`
	Method string          `json:"method,omitempty"`
	Params json.RawMessage `json:"params,omitempty"`
	Result json.RawMessage `json:"result,omitempty"`
	Error  json.RawMessage `json:"error,omitempty"`
}

// replaying answers each request with what the agent sent after that method in a recorded exchange.
// It adds what the client sends to heard.
func replaying(exchange string, heard *[]string) et.Agent {
	replies, method := map[string][]message{}, ""
	for line := range strings.Lines(exchange) {
		var entry struct {
			From string
			Msg  message
		}
		_ = json.Unmarshal([]byte(line), &entry)
		if entry.From == "agent" {
			replies[method] = append(replies[method], entry.Msg)
		} else if entry.Msg.Method != "" && entry.Msg.ID != nil {
			method = entry.Msg.Method
		}
	}
	replies["session/resume"] = replies["session/load"]
	return func(_ context.Context, c launch.Command) int {
		in, out := bufio.NewScanner(c.Stdin), json.NewEncoder(c.Stdout)
		hear := func() bool {
			ok := in.Scan()
			*heard = append(*heard, in.Text())
			return ok
		}
		for hear() {
			var request message
			_ = json.Unmarshal(in.Bytes(), &request)
			if replies[request.Method] == nil {
				_, _ = io.WriteString(c.Stderr, "crashed at "+request.Method)
				return 3
			}
			for _, reply := range replies[request.Method] {
				if reply.Method == "" {
					reply.ID = request.ID
				}
				_ = out.Encode(reply)
				if reply.Method != "" && reply.ID != nil {
					hear()
				}
			}
		}
		return 0
	}
}

func replay(t *testing.T, exchange string, o engine.Options, images ...string) (p et.Played, heard string) {
	var lines []string
	p = et.Play(t, Custom("mine", []string{"mine"}), replaying(exchange, &lines), o, engine.Prompt{Text: "task", Images: images})
	return p, strings.Join(lines, "\n")
}

func TestCaptures(t *testing.T) {
	const changed = "Changed hello to goodbye."
	for name, want := range map[string]et.Verdict{
		"gemini-success":     {Says: changed, Usage: et.Tokens(400, 80, 0)},
		"gemini-load":        {Says: "first", Usage: et.Tokens(100, 20, 0)},
		"gemini-rejected":    {Status: record.Denied, Says: "execute", Usage: et.Tokens(200, 40, 0)},
		"gemini-cancel":      {Status: record.Error, Says: "cancelled"},
		"gemini-no-key":      {Status: record.AuthRequired, Says: "key is missing"},
		"gemini-error-401":   {Status: record.AuthRequired},
		"gemini-error-429":   {Status: record.QuotaExhausted},
		"opencode-success":   {Says: changed, Usage: et.Tokens(100, 20, 0)},
		"opencode-load":      {Says: "first", Usage: et.Tokens(100, 20, 0)},
		"opencode-cancel":    {Status: record.Error, Says: "cancelled"},
		"opencode-error-401": {Status: record.AuthRequired},
		"opencode-error-429": {Status: record.QuotaExhausted},
	} {
		t.Run(name, func(t *testing.T) {
			o := engine.Options{AskPermission: want.Status == record.Denied}
			if strings.HasSuffix(name, "load") {
				o.Conversation = "earlier"
			}
			p, heard := replay(t, et.Capture(t, "acp", name), o)
			if p.Want(t, want); p.Afresh {
				t.Error("it did not load the conversation")
			}
			if want.Says == changed && !slices.Contains(p.Events, "edit edit /home/dev/project/hello.txt") {
				t.Errorf("no edit among %q", p.Events)
			}
			option := map[string]string{"gemini-success": "proceed_once", "gemini-rejected": "cancel"}[name]
			if option != "" && !strings.Contains(heard, `"optionId":"`+option+`"`) {
				t.Errorf("it never chose %s in\n%s", option, heard)
			}
		})
	}
}

// step is one request of an exchange, with what the agent sends before its answer.
func step(method, answer string, before ...string) string {
	return fmt.Sprintf(`{"from":"client","msg":{"id":1,"method":%q}}`+"\n%s"+`{"from":"agent","msg":{"id":1,%s}}`+"\n",
		method, strings.Join(before, ""), answer)
}

func says(text string) string {
	return `{"from":"agent","msg":{"method":"session/update","params":{"sessionId":"s","update":` +
		`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"` + text + `"}}}}}` + "\n"
}

var (
	hello  = step("initialize", `"result":{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}`)
	begin  = step("session/new", `"result":{"sessionId":"s"}`)
	answer = step("session/prompt", `"result":{"stopReason":"end_turn"}`, says("o"), says("k"))
)

func TestLongHistoryIsNotTheAnswer(t *testing.T) {
	load := step("session/load", `"result":null`, strings.Repeat(says("old"), 3000))
	p, _ := replay(t, hello+load+answer, engine.Options{Conversation: "s"})
	if p.Want(t, et.Verdict{Says: "ok"}); len(p.Events) != 3 {
		t.Errorf("there are %d events", len(p.Events))
	}
}

func TestConversationThatCannotBeLoadedStartsAfresh(t *testing.T) {
	for _, start := range []string{
		step("initialize", `"result":{"protocolVersion":1}`),
		hello + step("session/load", `"error":{"code":-32603,"message":"no such session"}`),
	} {
		p, _ := replay(t, start+begin+answer, engine.Options{Conversation: "lost"})
		if p.Want(t, et.Verdict{Says: "ok"}); !p.Afresh {
			t.Error("a new session passed for the old one")
		}
	}
}

func TestCrashIsReportedWithItsOutput(t *testing.T) {
	p, _ := replay(t, hello+begin, engine.Options{})
	p.Want(t, et.Verdict{Status: record.Error, Says: "exit code 3 and no result: crashed at session/prompt"})
}

func TestAgentThatWaitsForASignInIsStopped(t *testing.T) {
	t.Setenv("GEMINI_CLI_HOME", t.TempDir())
	et.Play(t, Gemini(), et.Agent(func(ctx context.Context, c launch.Command) int {
		_, _ = io.WriteString(c.Stdout, "Please visit the following URL to authorize the application:\n")
		if ctx.Err() == nil {
			t.Error("it was left to wait")
		}
		return 143
	}), engine.Options{}, engine.Prompt{}).Want(t, et.Verdict{Status: record.AuthRequired, Says: "start `gemini`"})
}

func TestChoicesAreMadeOrRefused(t *testing.T) {
	offers := hello + step("session/new", `"result":{"sessionId":"s","configOptions":[{"id":"m","name":"M","category":"model",`+
		`"type":"select","currentValue":"a","options":[{"value":"a","name":"A"},{"value":"b","name":"B"}]}]}`) +
		step("session/set_config_option", `"result":{"configOptions":[]}`) + answer
	p, heard := replay(t, offers, engine.Options{Model: "b"})
	if p.Want(t, et.Verdict{Says: "ok"}); !strings.Contains(heard, `"value":"b"`) {
		t.Errorf("it never chose the model in\n%s", heard)
	}
	for says, o := range map[string]engine.Options{"it offers a, b": {Model: "c"}, "--effort": {Effort: "high"}, "--agent": {Agent: "x"}} {
		p, _ := replay(t, offers, o)
		p.Want(t, et.Verdict{Status: record.Error, Says: says})
	}
	p, _ = replay(t, offers, engine.Options{}, os.DevNull)
	p.Want(t, et.Verdict{Status: record.Error, Says: "takes no images"})
}

func TestUsageCountsEachTokenOnce(t *testing.T) {
	want := record.Usage{InputTokens: 100, OutputTokens: 15, CacheReadTokens: 20, ThinkingTokens: 5}
	for _, counts := range [][2]int64{{100, 10}, {120, 10}, {100, 15}, {120, 15}} {
		u := sdk.Usage{InputTokens: counts[0], OutputTokens: counts[1], CachedReadTokens: new(int64(20)), ThoughtTokens: new(int64(5)), TotalTokens: 135}
		if got := usage(&u); got != want {
			t.Errorf("with input and output of %d: got %+v", counts, got)
		}
	}
}

func FuzzUpdates(f *testing.F) {
	f.Add(`{"sessionUpdate":"tool_call","toolCallId":"1","title":"t","kind":"edit","locations":[{"path":"/a"}]}`)
	f.Fuzz(func(t *testing.T, update string) {
		before := `{"from":"agent","msg":{"method":"session/update","params":{"sessionId":"s","update":` + update + "}}}\n"
		if !json.Valid([]byte(update)) || strings.Contains(update, "\n") {
			return
		}
		p, _ := replay(t, hello+begin+step("session/prompt", `"result":{"stopReason":"end_turn"}`, before, says("ok")), engine.Options{})
		if p.Failure != nil || !strings.HasSuffix(p.Answer, "ok") {
			t.Errorf("answer %q, failure %v", p.Answer, p.Failure)
		}
	})
}
