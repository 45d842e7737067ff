package agents_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/acp"
	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/engine/claude"
	"github.com/locum/locum/internal/engine/codex"
	"github.com/locum/locum/internal/engine/command"
	"github.com/locum/locum/internal/engine/pi"
	"github.com/locum/locum/internal/run/agents"
)

var registry = agents.Registry{Engines: func(config.Settings) []engine.Engine {
	return []engine.Engine{agy.New(agy.Config{}), pi.New(), claude.New(), codex.New(), acp.Gemini(), acp.OpenCode(), command.New()}
}}

type values = map[string]string

// machine replaces the whole environment by that of a user who has these programs, files in their home, and variables.
func machine(t *testing.T, programs string, files, env values) {
	t.Helper()
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		t.Setenv(name, "")
	}
	home := t.TempDir()
	write := func(name, content string) {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for name := range strings.FieldsSeq(programs) {
		write("bin/"+name, "#!/bin/sh\n")
	}
	for name, content := range files {
		write(name, content)
	}
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+"/bin")
	for name, value := range env {
		t.Setenv(name, value)
	}
}

func TestTheFirstReadyEngineIsChosen(t *testing.T) {
	const (
		googleLogin = `{"security":{"auth":{"selectedType":"oauth-personal"}}}`
		ownProvider = "model_provider = 'own'\n[model_providers.own]\nbase_url = 'http://localhost:1'\n"
	)
	for name, c := range map[string]struct {
		files, env values
		ready      string
	}{
		"nobody is signed in":     {},
		"Pi's login":              {files: values{".pi/agent/auth.json": `{"anthropic":{"type":"oauth"}}`}, ready: "pi"},
		"Pi after a logout":       {files: values{".pi/agent/auth.json": `{}`}},
		"Pi's local model":        {files: values{".pi/agent/models.json": `{"providers":{"own":{"baseUrl":"http://localhost:1"}}}`}, ready: "pi"},
		"a key that two can use":  {env: values{"ANTHROPIC_API_KEY": "k"}, ready: "pi claude"},
		"an AWS region is no key": {env: values{"AWS_REGION": "eu-west-1"}},
		"Claude's login":          {files: values{".claude/.credentials.json": "\ufeff{\r\n\"claudeAiOauth\":{}}"}, ready: "claude"},
		"an MCP server's login":   {files: values{".claude/.credentials.json": `{"mcpOAuth":{}}`}},
		"Claude's key helper":     {files: values{".claude/settings.json": `{"apiKeyHelper":"pass show key"}`}, ready: "claude"},
		"Claude on Bedrock":       {files: values{".claude/settings.json": `{"env":{"CLAUDE_CODE_USE_BEDROCK":1}}`}, ready: "claude"},
		"Codex's login":           {files: values{".codex/auth.json": `{"tokens":{}}`}, ready: "codex"},
		"Codex's saved key":       {files: values{".codex/auth.json": `{"OPENAI_API_KEY":"k"}`}, ready: "codex"},
		"Codex's keyring":         {files: values{".codex/config.toml": "cli_auth_credentials_store = 'keyring'"}, ready: "codex"},
		"Codex's local model":     {files: values{".codex/config.toml": ownProvider}, ready: "codex"},
		"Codex lacks a named key": {files: values{".codex/config.toml": ownProvider + "env_key = 'OWN'"}},
		"Codex has a named key":   {files: values{".codex/config.toml": ownProvider + "env_key = 'OWN'"}, env: values{"OWN": "k"}, ready: "codex"},
		"a key that Codex skips":  {env: values{"OPENAI_API_KEY": "k"}, ready: "pi"},
		"Gemini's .env":           {files: values{".gemini/.env": "GEMINI_API_KEY=k\n"}, ready: "gemini"},
		"Gemini's login":          {files: values{".gemini/settings.json": googleLogin, ".gemini/oauth_creds.json": "{}"}, ready: "gemini"},
		"Gemini after a logout":   {files: values{".gemini/settings.json": googleLogin}},
		"Gemini's keychain":       {files: values{".gemini/settings.json": `{"security":{"auth":{"selectedType":"gemini-api-key"}}}`}},
	} {
		t.Run(name, func(t *testing.T) {
			machine(t, "agy pi claude codex gemini", c.files, c.env)
			var ready []string
			for _, e := range registry.Ready(config.Settings{}) {
				ready = append(ready, e.Name())
			}
			if got := strings.Join(ready, " "); got != c.ready {
				t.Errorf("ready are %q, want %q", got, c.ready)
			}
			// With none ready, the first that is installed gets to say what it lacks.
			want := append(ready, "agy")[0]
			if chosen, err := registry.Choose(config.Settings{}); err != nil || chosen.Name() != want {
				t.Errorf("chose %v (%v), want %s", chosen, err, want)
			}
		})
	}
}

func TestOpenCodeIsReadyWithoutAnAccount(t *testing.T) {
	machine(t, "claude opencode", nil, nil)
	if chosen, err := registry.Choose(config.Settings{}); err != nil || chosen.Name() != "opencode" {
		t.Errorf("chose %v (%v)", chosen, err)
	}
}

func TestAnEngineThatIsNotReadyNamesTheRemedy(t *testing.T) {
	machine(t, "claude", nil, nil)
	for e, remedy := range map[engine.Engine]string{claude.New(): "claude auth login", codex.New(): "npm install"} {
		if err := registry.CheckReady(config.Settings{}, e); err == nil || !strings.Contains(err.Error(), remedy) {
			t.Errorf("%s: %v", e.Name(), err)
		}
	}
}
