package codex

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/internal/engine"
	et "github.com/locum/locum/internal/engine/enginetest"
	"github.com/locum/locum/internal/record"
)

// requests is the usage of n of the captures' model requests.
func requests(n int64) record.Usage {
	return record.Usage{InputTokens: 60 * n, OutputTokens: 20 * n, CacheReadTokens: 40 * n, ThinkingTokens: 5 * n}
}

func replay(t *testing.T, name string, o engine.Options) et.Played {
	return et.Play(t, New(), et.Printing(et.Capture(t, "codex", name), 0), o, engine.Prompt{})
}

func TestCaptures(t *testing.T) {
	for name, want := range map[string]et.Verdict{
		"read-only":         {Says: "done", Usage: requests(3)},
		"mcp-timeout":       {Says: "done", Usage: requests(2)},
		"error-401":         {Status: record.AuthRequired, Says: "codex login"},
		"error-429":         {Status: record.QuotaExhausted},
		"error-usage-limit": {Status: record.QuotaExhausted},
	} {
		t.Run(name, func(t *testing.T) {
			p := replay(t, name, engine.Options{})
			if p.Want(t, want); name == "error-usage-limit" && p.Failure.Resets.Format("15:04") != "07:53" {
				t.Errorf("it resets at %v", p.Failure.Resets)
			}
		})
	}
}

func TestResumedTurnCountsOnlyItself(t *testing.T) {
	o := engine.Options{State: t.TempDir()}
	first := replay(t, "success", o)
	first.Want(t, et.Verdict{Says: "Changed hello to goodbye.", Usage: requests(3)})
	want := []string{"session " + first.Conversation, "edit apply_patch /home/dev/project/hello.txt", "tool shell", "text " + first.Answer}
	if !slices.Equal(first.Events, want) {
		t.Errorf("events are %q, want %q", first.Events, want)
	}
	o.Conversation = first.Conversation
	replay(t, "resume", o).Want(t, et.Verdict{Says: "ok", Usage: requests(2)})

	o.Conversation = "unknown"
	afresh := replay(t, "success", o)
	if afresh.Want(t, et.Verdict{Says: first.Answer, Usage: requests(3)}); !afresh.Afresh {
		t.Error("a new thread passed for the old one")
	}
}

func TestPrivateConfigKeepsProvidersAndDropsPrograms(t *testing.T) {
	user, state := t.TempDir(), t.TempDir()
	t.Setenv("CODEX_HOME", user)
	config := "\ufeffnotify = ['x']\r\n[mcp_servers.locum]\r\ncommand = 'locum'\r\n[model_providers.mine]\r\nenv_key = 'MY_KEY'\r\n"
	if err := os.WriteFile(user+"/config.toml", []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	needs, err := New().Prepare(engine.Options{State: state})
	if err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(state + "/codex/config.toml")
	if got := string(data); strings.Contains(got, "locum") || strings.Contains(got, "notify") || !strings.Contains(got, "MY_KEY") {
		t.Errorf("the private config is\n%s", got)
	}
	if !slices.Contains(needs.Env, "MY_KEY") {
		t.Errorf("it passes only %q", needs.Env)
	}
}

func FuzzStream(f *testing.F) {
	et.Fuzz(f, New(), `{"type":"item.completed","item":{"type":"agent_message","text":"ok"}}`+"\n"+`{"type":"turn.completed"}`)
}
