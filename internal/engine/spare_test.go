package engine_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/acp"
	"github.com/locum/locum/internal/engine/claude"
	"github.com/locum/locum/internal/engine/codex"
)

func TestAnAgentsSettingsLoseTheCredentialsThatItsModelDoesNotNeed(t *testing.T) {
	const dotEnv = "# Mine.\r\nexport FORGE_TOKEN=\"<key>\"\r\nTOKEN_URL=https://own.test/kept\r\n"
	for name, c := range map[string]struct {
		engine engine.Engine
		has    has
	}{
		"claude": {claude.New(), has{".claude/settings.json": `{"env":{"FORGE_TOKEN":"<key>","AWS_SECRET_ACCESS_KEY":"cloud-secret-that-is-kept"}}`}},
		"gemini": {acp.Gemini(), has{".gemini/.env": dotEnv}},
		"codex":  {codex.New(), has{".codex/.env": dotEnv}},
		"codex with a header beside its login": {codex.New(), has{
			".codex/.env":        "FORGE_TOKEN=<key>\nTEAM_KEY=header-key-that-is-kept\n",
			".codex/auth.json":   `{"tokens":{}}`,
			".codex/config.toml": "model_provider='own'\n[model_providers.own]\nrequires_openai_auth=true\nenv_http_headers.x-key='TEAM_KEY'",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, given := prepare(t, c.engine, c.has, engine.Options{})
			if strings.Contains(given, key) || !strings.Contains(given, "kept") {
				t.Errorf("the agent is given:\n%s", given)
			}
		})
	}
}
