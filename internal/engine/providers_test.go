package engine_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/acp"
	"github.com/locum/locum/internal/engine/claude"
	"github.com/locum/locum/internal/engine/codex"
	"github.com/locum/locum/internal/engine/pi"
)

// useCase is a user whose credentials each have the form secret-of-NAME.
type useCase struct {
	options engine.Options
	has     has
	// inside holds the sorted names of those that the agent is given.
	inside    string
	undecided bool
}

func (c useCase) check(t *testing.T, e engine.Engine, always has) engine.Needs {
	user := has{}
	maps.Copy(user, always)
	maps.Copy(user, c.has)
	needs, _, given := prepare(t, e, user, c.options)
	var names []string
	for _, match := range regexp.MustCompile(`secret-of-(\w+)`).FindAllStringSubmatch(given, -1) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	if got := strings.Join(slices.Compact(names), " "); got != c.inside || needs.Undecided != c.undecided {
		t.Errorf("the agent gets the credentials of %q, and Undecided is %t", got, needs.Undecided)
	}
	return needs
}

func TestPiGetsOnlyTheCredentialsOfItsProvider(t *testing.T) {
	const settings = ".pi/agent/settings.json"
	const byDefault = `{"defaultProvider":"anthropic","defaultModel":"m"}`
	always := has{
		".pi/agent/auth.json":   `{"anthropic":{"type":"oauth","access":"secret-of-anthropic"},"openai-codex":{"type":"oauth","access":"secret-of-codex"}}`,
		".pi/agent/models.json": `{"providers":{"own/team":{"baseUrl":"https://own.test","apiKey":"<key>","headers":{"X-Team":"secret-of-team"}}}}`,
		"COPILOT_GITHUB_TOKEN":  "secret-of-copilot", "XAI_API_KEY": "secret-of-xai", "ANTHROPIC_API_KEY": "secret-of-idle",
	}
	for name, c := range map[string]useCase{
		"the chosen model":            {options: engine.Options{Model: "OpenAI-Codex/m"}, has: has{settings: byDefault}, inside: "codex"},
		"a token in a variable":       {options: engine.Options{Model: "github-copilot/m"}, inside: "copilot"},
		"a name with a slash":         {options: engine.Options{Model: "own/team/m"}, inside: "team"},
		"a key behind the gateway":    {options: engine.Options{Model: "xai/m"}},
		"the default":                 {has: has{settings: byDefault}, inside: "anthropic"},
		"the conversation's model":    {options: engine.Options{Uses: "openai-codex/m"}, has: has{settings: byDefault}, inside: "codex"},
		"that of a provider now gone": {options: engine.Options{Uses: "gone/m"}, has: has{settings: byDefault}, inside: "anthropic"},
		"part of a name":              {options: engine.Options{Model: "sonnet"}, has: has{settings: byDefault}, undecided: true},
		"a vendor and no provider":    {options: engine.Options{Model: "openai/m"}, undecided: true},
		"Pi's answer":                 {options: engine.Options{Model: "sonnet", Uses: "github-copilot/sonnet-5"}, inside: "copilot"},
		"no default":                  {undecided: true},
		"a list of enabled models":    {has: has{settings: `{"defaultProvider":"anthropic","defaultModel":"m","enabledModels":["g*"]}`}, undecided: true},
		"a question":                  {options: engine.Options{AllProviders: true}, inside: "anthropic codex copilot team"},
		"the only provider": {inside: "anthropic", has: has{
			".pi/agent/auth.json":   `{"anthropic":{"type":"oauth","access":"secret-of-anthropic"}}`,
			".pi/agent/models.json": "", "COPILOT_GITHUB_TOKEN": "", "XAI_API_KEY": "",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			needs := c.check(t, pi.New(), always)
			usesCodex := strings.Contains(c.inside, "codex")
			if slices.Contains(needs.Hosts, "chatgpt.com") != usesCodex {
				t.Errorf("the agent reaches %q", needs.Hosts)
			}
			if usesLogin := usesCodex || c.inside == "anthropic"; (needs.Login != nil) != usesLogin {
				t.Errorf("the login to renew is %v", needs.Login)
			}
		})
	}
}

func TestOpenCodeGetsOnlyTheCredentialsOfItsProviders(t *testing.T) {
	const settings = ".config/opencode/opencode.json"
	const byDefault = `{"model":"openai/m"}`
	always := has{
		".local/share/opencode/auth.json": `{"openai":{"type":"oauth","access":"secret-of-openai"},` +
			`"github-copilot":{"type":"oauth","refresh":"secret-of-copilot"},"rare":{"type":"api","key":"secret-of-rare"}}`,
		"OPENCODE_CONFIG_CONTENT":      `{"providers":{"own":{"settings":{"apiKey":"secret-of-own"}}}}`,
		".config/opencode/config.json": `{"provider":{"older":{"options":{"apiKey":"{file:key}"}}}}`, ".config/opencode/key": "secret-of-older",
		"XAI_API_KEY": "secret-of-xai",
	}
	for name, c := range map[string]useCase{
		"the chosen model":            {options: engine.Options{Model: "rare/a/b"}, has: has{settings: byDefault}, inside: "rare"},
		"a key in the settings":       {options: engine.Options{Model: "own/m"}, inside: "own"},
		"a key in a file":             {options: engine.Options{Model: "older/m"}, inside: "older"},
		"a model without an account":  {options: engine.Options{Model: "opencode/free"}, has: has{settings: byDefault}},
		"the default":                 {has: has{settings: byDefault}, inside: "openai"},
		"the conversation's model":    {options: engine.Options{Uses: "rare/m"}, has: has{settings: byDefault}, inside: "rare"},
		"that of a provider now gone": {options: engine.Options{Uses: "gone/m"}, has: has{settings: byDefault}, inside: "openai"},
		"the models of titles and agents": {inside: "copilot rare",
			has: has{settings: `{"model":"xai/m","small_model":"rare/m","agent":{"a":{"model":"github-copilot/m"}}}`}},
		"an agent in a file": {inside: "openai rare",
			has: has{settings: byDefault, ".config/opencode/agents/team/a.md": "---\r\nmodel: rare/m\r\n---\r\n"}},
		"no default": {undecided: true},
		"a question": {options: engine.Options{AllProviders: true}, inside: "copilot older openai own rare"},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, acp.OpenCode(), always) })
	}
}

func TestALoginReachesNoRunThatUsesAnotherProvider(t *testing.T) {
	logins := has{
		".claude/.credentials.json": "secret-of-claude",
		".codex/auth.json":          `{"tokens":{"access_token":"secret-of-codex"}}`,
		".gemini/oauth_creds.json":  "secret-of-gemini",
	}
	for name, c := range map[string]struct {
		engine engine.Engine
		useCase
	}{
		"claude on its login":                       {claude.New(), useCase{inside: "claude"}},
		"claude on a cloud":                         {claude.New(), useCase{has: has{"CLAUDE_CODE_USE_VERTEX": "1"}}},
		"claude on a key":                           {claude.New(), useCase{has: has{"ANTHROPIC_API_KEY": "<key>", "CLAUDE_CODE_OAUTH_TOKEN": "sk-ant-oat-secret-of-token"}}},
		"claude on its login, beside a cloud's key": {claude.New(), useCase{has: has{"AWS_BEARER_TOKEN_BEDROCK": "secret-of-bedrock"}, inside: "claude"}},
		"claude on its login, with a header that it needs": {claude.New(), useCase{inside: "claude team",
			has: has{"AWS_BEARER_TOKEN_BEDROCK": "<key>", "ANTHROPIC_CUSTOM_HEADERS": "X-Team-Key: secret-of-team"}}},
		"codex on its login":     {codex.New(), useCase{inside: "codex"}},
		"codex on a local model": {codex.New(), useCase{has: has{".codex/config.toml": "model_provider='ollama'"}}},
		"gemini on its login":    {acp.Gemini(), useCase{inside: "gemini"}},
		"gemini on Vertex AI":    {acp.Gemini(), useCase{has: has{"GOOGLE_GENAI_USE_VERTEXAI": "true", "GEMINI_API_KEY": "secret-of-idle"}}},
		"gemini on a key":        {acp.Gemini(), useCase{has: has{"GEMINI_API_KEY": "<key>", ".gemini/gemini-credentials.json": "secret-of-saved"}}},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, c.engine, logins) })
	}
}
