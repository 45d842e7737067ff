package engine_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/acp"
	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/engine/claude"
	"github.com/locum/locum/internal/engine/codex"
	"github.com/locum/locum/internal/engine/pi"
	"github.com/locum/locum/internal/util/keyhelper"
)

const key = "dummy-key-of-the-user"

// recorder is a gateway that only notes where the key may go.
type recorder struct {
	moved   []string
	helpers []keyhelper.Command
}

func (*recorder) Placeholder(string) string { return "placeholder" }

func (*recorder) Admit(string, string) error { return nil }

func (r *recorder) Helper(c keyhelper.Command) string {
	r.helpers = append(r.helpers, c)
	return "name-of-a-helper"
}

func (r *recorder) Move(baseURL, _ string, _ ...string) (string, error) {
	if !slices.Contains(r.moved, baseURL) {
		r.moved = append(r.moved, baseURL)
	}
	return "http://gateway.test", nil
}

type keyCase struct {
	engine engine.Engine
	model  string
	// has holds the user's variables and, where a name starts with a dot, their files. <key> stands for the key.
	has map[string]string
	// keyGoesTo holds the base URLs behind the gateway, and reaches a host or server that the agent is given itself.
	keyGoesTo, reaches string
}

type has = map[string]string

func TestWhereAKeyMayGo(t *testing.T) {
	for name, c := range map[string]keyCase{
		"claude with a variable": {engine: claude.New(), has: has{"ANTHROPIC_API_KEY": "<key>"}, keyGoesTo: "https://api.anthropic.com"},
		"claude with settings": {engine: claude.New(), keyGoesTo: "https://own.test",
			has: has{".claude/settings.json": `{"env":{"ANTHROPIC_AUTH_TOKEN":"<key>","ANTHROPIC_BASE_URL":"https://own.test"}}`}},
		"claude with a saved key": {engine: claude.New(), has: has{".claude.json": `{"primaryApiKey":"<key>"}`}, keyGoesTo: "https://api.anthropic.com"},
		"claude with a login":     {engine: claude.New(), has: has{".claude/.credentials.json": "{}"}, reaches: "api.anthropic.com"},
		"codex with a saved key": {engine: codex.New(), has: has{".codex/auth.json": `{"OPENAI_API_KEY":"<key>"}`},
			keyGoesTo: "https://api.openai.com/v1"},
		"codex with a login and an idle key": {engine: codex.New(), reaches: "chatgpt.com",
			has: has{".codex/auth.json": `{"tokens":{}}`, "OPENAI_API_KEY": "<key>"}},
		"codex with its own provider": {engine: codex.New(), keyGoesTo: "https://own.test", has: has{
			".codex/.env":        "OWN=<key>",
			".codex/config.toml": "model_provider='own'\n[model_providers.own]\nbase_url='https://own.test'\nenv_key='OWN'",
		}},
		"gemini with a key": {engine: acp.Gemini(), has: has{".gemini/.env": "GEMINI_API_KEY=<key>"},
			keyGoesTo: "https://generativelanguage.googleapis.com"},
		"gemini with a login and an idle key": {engine: acp.Gemini(), reaches: "oauth2.googleapis.com",
			has: has{".gemini/settings.json": `{"security":{"auth":{"selectedType":"oauth-personal"}}}`, "GEMINI_API_KEY": "<key>"}},
		"pi with a variable": {engine: pi.New(), has: has{"GROQ_API_KEY": "<key>"}, keyGoesTo: "https://api.groq.com/openai/v1"},
		"pi with a named variable": {engine: pi.New(), keyGoesTo: "https://own.test",
			has: has{".pi/agent/models.json": `{"providers":{"a/b":{"baseUrl":"https://own.test","apiKey":"${OWN}"}}}`, "OWN": "<key>"}},
		"pi with a key in parts": {engine: pi.New(), keyGoesTo: "https://own.test",
			has: has{".pi/agent/models.json": `{"providers":{"own":{"baseUrl":"https://own.test","apiKey":"<key>-${TEAM}"}}}`, "TEAM": "a"}},
		"pi with a login and a key": {engine: pi.New(), model: "openai-codex/m", keyGoesTo: "https://api.x.ai/v1", reaches: "chatgpt.com",
			has: has{".pi/agent/auth.json": `{"openai-codex":{"type":"oauth"},"xai":{"type":"api_key","key":"<key>"}}`}},
		"pi with OpenRouter": {engine: pi.New(), has: has{"OPENROUTER_API_KEY": "<key>"}, keyGoesTo: "https://openrouter.ai/api/v1"},
		"pi with a model's own URL": {engine: pi.New(), keyGoesTo: "https://own.test", has: has{
			".pi/agent/models.json": `{"providers":{"own":{"apiKey":"<key>","models":[{"id":"m","baseUrl":"https://own.test"}]}}}`,
		}},
		"opencode with Fireworks": {engine: acp.OpenCode(), has: has{"FIREWORKS_API_KEY": "<key>"}, keyGoesTo: "https://api.fireworks.ai/inference/v1"},
		"pi with a local model": {engine: pi.New(), reaches: "http://localhost:11434/v1",
			has: has{".pi/agent/models.json": `{"providers":{"local":{"baseUrl":"http://localhost:11434/v1","apiKey":"local"}}}`}},
		"opencode with a variable": {engine: acp.OpenCode(), has: has{"ANTHROPIC_API_KEY": "<key>"}, keyGoesTo: "https://api.anthropic.com/v1"},
		"opencode with settings in a variable": {engine: acp.OpenCode(), keyGoesTo: "https://own.test",
			has: has{"OPENCODE_CONFIG_CONTENT": `{"provider":{"own":{"options":{"baseURL":"https://own.test","apiKey":"<key>"}}}}`}},
		"opencode with a key in a file": {engine: acp.OpenCode(), keyGoesTo: "https://api.x.ai/v1", has: has{
			".config/opencode/opencode.json": `{"provider":{"xai":{"options":{"apiKey":"{file:~/.keys/xai}"}}}}`, ".keys/xai": "<key>\n",
		}},
		"opencode with a key beside its settings": {engine: acp.OpenCode(), keyGoesTo: "https://api.x.ai/v1", has: has{
			".config/opencode/opencode.json": `{"provider":{"xai":{"options":{"apiKey":"{file:./xai}"}}}}`, ".config/opencode/xai": "<key>",
		}},
		"claude with a key in a header": {engine: claude.New(), keyGoesTo: "https://own.test", has: has{
			"ANTHROPIC_BASE_URL": "https://own.test", "ANTHROPIC_API_KEY": "none", "ANTHROPIC_CUSTOM_HEADERS": "X-Team: a\r\nProxy-Auth: Bearer <key>",
		}},
		"claude with a login and a header": {engine: claude.New(), reaches: "api.anthropic.com",
			has: has{".claude/.credentials.json": "{}", "ANTHROPIC_CUSTOM_HEADERS": "X-Team-Key: key-of-the-team"}},
		"codex with a key in a header": {engine: codex.New(), keyGoesTo: "https://own.test", has: has{
			"OWN": "<key>", ".codex/config.toml": "model_provider='own'\n[model_providers.own]\nbase_url='https://own.test'\nenv_http_headers.api-key='OWN'",
		}},
		"pi with a key in a header": {engine: pi.New(), keyGoesTo: "https://own.test", has: has{
			".pi/agent/models.json": `{"providers":{"own":{"baseUrl":"https://own.test","apiKey":"none","headers":{"X-Token":"Token <key>"}}}}`,
		}},
		"opencode with a key in a header": {engine: acp.OpenCode(), keyGoesTo: "https://own.test", has: has{
			".config/opencode/opencode.json": `{"provider":{"own":{"options":{"baseURL":"https://own.test","headers":{"Authorization":"Bearer {env:OWN}"}}}}}`,
			"OWN":                            "<key>",
		}},
		"claude with a dummy word beside its key": {engine: claude.New(), keyGoesTo: "https://own.test",
			has: has{"ANTHROPIC_BASE_URL": "https://own.test", "ANTHROPIC_API_KEY": "none", "ANTHROPIC_AUTH_TOKEN": "<key>"}},
		"claude with a key that its settings outrank": {engine: claude.New(), reaches: "https://own.test", has: has{
			".claude/settings.json": `{"env":{"ANTHROPIC_API_KEY":"","ANTHROPIC_AUTH_TOKEN":"none","ANTHROPIC_BASE_URL":"https://own.test"}}`,
			"ANTHROPIC_API_KEY":     "<key>",
		}},
		"claude with a saved key that a variable outranks": {engine: claude.New(), reaches: "https://own.test",
			has: has{".claude.json": `{"primaryApiKey":"<key>"}`, "ANTHROPIC_BASE_URL": "https://own.test", "ANTHROPIC_API_KEY": "none"}},
		"claude with a login and an idle saved key": {engine: claude.New(), reaches: "api.anthropic.com",
			has: has{".claude/.credentials.json": `{"claudeAiOauth":{}}`, ".claude.json": `{"primaryApiKey":"<key>"}`}},
		"claude with a saved key and an MCP server's login": {engine: claude.New(), keyGoesTo: "https://api.anthropic.com",
			has: has{".claude/.credentials.json": `{"mcpOAuth":{}}`, ".claude.json": `{"primaryApiKey":"<key>"}`}},
		"gemini in a cloud's shell, with an idle key": {engine: acp.Gemini(),
			has: has{".gemini/settings.json": `{"security":{"auth":{"selectedType":"cloud-shell"}}}`, "GEMINI_API_KEY": "<key>"}},
		"pi with a token and an idle key": {engine: pi.New(), reaches: "api.anthropic.com",
			has: has{"ANTHROPIC_OAUTH_TOKEN": "sk-ant-oat-token", "ANTHROPIC_API_KEY": "<key>"}},
		"pi with a saved key and an idle token": {engine: pi.New(), keyGoesTo: "https://api.anthropic.com",
			has: has{"ANTHROPIC_OAUTH_TOKEN": "sk-ant-oat-token", ".pi/agent/auth.json": `{"anthropic":{"type":"api_key","key":"<key>"}}`}},
		"pi with a login and an idle key in its settings": {engine: pi.New(), reaches: "api.x.ai",
			has: has{".pi/agent/auth.json": `{"xai":{"type":"oauth"}}`, ".pi/agent/models.json": `{"providers":{"xai":{"apiKey":"<key>"}}}`}},
		"pi with a variable that its settings outrank": {engine: pi.New(), reaches: "https://own.test",
			has: has{".pi/agent/models.json": `{"providers":{"openai":{"baseUrl":"https://own.test","apiKey":"none"}}}`, "OPENAI_API_KEY": "<key>"}},
		"pi with a key in a model's header": {engine: pi.New(), keyGoesTo: "https://own.test", has: has{
			".pi/agent/models.json": `{"providers":{"own":{"baseUrl":"https://own.test","apiKey":"none","models":[` +
				`{"id":"a","headers":{"X-Token":"<key>"}},{"id":"b","headers":{"X-Token":"key-of-another-model"}}]}}}`,
		}},
		"pi with a key in the header of a built-in model": {engine: pi.New(), keyGoesTo: "https://api.x.ai/v1",
			has: has{".pi/agent/models.json": `{"providers":{"xai":{"modelOverrides":{"m":{"headers":{"X-Token":"<key>"}}}}}}`}},
		"opencode with a login and an idle key": {engine: acp.OpenCode(), reaches: "chatgpt.com",
			has: has{".local/share/opencode/auth.json": `{"openai":{"type":"oauth"}}`, "OPENAI_API_KEY": "<key>"}},
		"opencode with a login and an idle key in its settings": {engine: acp.OpenCode(), reaches: "chatgpt.com", has: has{
			".local/share/opencode/auth.json": `{"openai":{"type":"oauth"}}`,
			".config/opencode/opencode.json":  `{"provider":{"openai":{"options":{"apiKey":"<key>"}}}}`,
		}},
		"opencode with a key in parts": {engine: acp.OpenCode(), keyGoesTo: "https://api.x.ai/v1", has: has{
			".config/opencode/opencode.json": `{"provider":{"xai":{"options":{"apiKey":"{env:TEAM}:{file:~/.keys/xai}"}}}}`,
			".keys/xai":                      "<key>\n", "TEAM": "a",
		}},
		"opencode with a key in a model's header": {engine: acp.OpenCode(), keyGoesTo: "https://api.x.ai/v1",
			has: has{".config/opencode/opencode.json": `{"provider":{"xai":{"models":{"m":{"headers":{"X-Token":"<key>"}}}}}}`}},
		"agy with a key": {engine: agy.New(agy.Config{Auth: agy.APIKey}), has: has{"GEMINI_API_KEY": "<key>"},
			keyGoesTo: "https://generativelanguage.googleapis.com"},
	} {
		t.Run(name, c.check)
	}
}

// prepare readies an engine for a user who has these variables and files.
func prepare(t *testing.T, e engine.Engine, user has, o engine.Options) (needs engine.Needs, gateway *recorder, given string) {
	setUpUser(t, user)
	gateway = &recorder{}
	o.Gateway = gateway
	o.State = t.TempDir()
	needs, err := e.Prepare(o)
	if err != nil {
		t.Fatal(err)
	}
	given = givenTo(t, needs, o.State)
	if needs.Finish != nil {
		if err := needs.Finish(); err != nil {
			t.Error(err)
		}
	}
	return needs, gateway, given
}

func (c keyCase) check(t *testing.T) {
	needs, gateway, given := prepare(t, c.engine, c.has, engine.Options{Model: c.model})
	if got := strings.Join(gateway.moved, " "); got != c.keyGoesTo {
		t.Errorf("the key may go to %q", got)
	}
	if reached := slices.Concat(needs.Hosts, needs.Servers); c.reaches != "" && !slices.Contains(reached, c.reaches) {
		t.Errorf("the agent reaches only %q", reached)
	}
	if len(needs.Exposed) > 0 {
		t.Errorf("the user must agree to %v", needs.Exposed)
	}
	if strings.Contains(given, key) || strings.Contains(given, "http://gateway.test") != (c.keyGoesTo != "") {
		t.Errorf("the agent is given:\n%s", given)
	}
}

func setUpUser(t *testing.T, user has) {
	home := t.TempDir()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", home)
	for name, value := range user {
		value = strings.ReplaceAll(value, "<key>", key)
		if name[0] != '.' {
			t.Setenv(name, value)
			continue
		}
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(value), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// givenTo returns the text of the agent's files, of those that it may read, and of all the variables that it could be given.
func givenTo(t *testing.T, needs engine.Needs, state string) string {
	var variables strings.Builder
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		_, replaced := needs.Set[name]
		// OpenCode starts with a copy of this one from its private folder.
		if !replaced && value != "" && name != "OPENCODE_CONFIG_CONTENT" {
			variables.WriteString(entry + "\n")
		}
	}
	for name, value := range needs.Set {
		variables.WriteString(name + "=" + value + "\n")
	}
	given := variables.String()
	if needs.Conceal != nil {
		given = needs.Conceal(given)
	}
	for _, path := range needs.Read {
		content, _ := os.ReadFile(path) // A folder, or a file that the user lacks, gives nothing.
		given += string(content) + "\n"
	}
	err := filepath.WalkDir(state, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		given += string(content) + "\n"
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return given
}
