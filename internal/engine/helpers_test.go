package engine_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/claude"
	"github.com/locum/locum/internal/engine/codex"
	"github.com/locum/locum/internal/engine/pi"
)

func TestAHelperIsRunAsItsAgentWouldAndStaysOutside(t *testing.T) {
	const codexConfig = "model_provider='own'\n[model_providers.own]\nbase_url='https://own.test'\nauth.command='vault'\nauth.args=['vault read']\n"
	for name, c := range map[string]struct {
		engine            engine.Engine
		has               has
		timeout, lifetime time.Duration
		variable, dir     string
	}{
		"claude": {engine: claude.New(), has: has{".claude/settings.json": `{"apiKeyHelper":"vault read"}`},
			timeout: 2 * time.Minute, lifetime: 5 * time.Minute},
		"claude with a lifetime": {engine: claude.New(), timeout: 2 * time.Minute, lifetime: time.Hour, variable: "VAULT=own",
			has: has{".claude/settings.json": `{"apiKeyHelper":"vault read","env":{"VAULT":"own","CLAUDE_CODE_API_KEY_HELPER_TTL_MS":3600000}}`}},
		"codex": {engine: codex.New(), has: has{".codex/config.toml": codexConfig}, timeout: 5 * time.Second, lifetime: 5 * time.Minute},
		"codex with its own limits": {engine: codex.New(), timeout: time.Second, dir: "/.codex/keys",
			has: has{".codex/config.toml": codexConfig + "auth.timeout_ms=1000\nauth.refresh_interval_ms=0\nauth.cwd='keys'"}},
		"pi's saved key": {engine: pi.New(), has: has{".pi/agent/auth.json": `{"xai":{"type":"api_key","key":"!vault read"}}`}, timeout: 10 * time.Second},
		"pi's own provider": {engine: pi.New(), timeout: 10 * time.Second, lifetime: time.Nanosecond,
			has: has{".pi/agent/models.json": `{"providers":{"own":{"baseUrl":"https://own.test","apiKey":"!vault read"}}}`}},
	} {
		t.Run(name, func(t *testing.T) {
			_, gateway, given := prepare(t, c.engine, c.has, engine.Options{})
			if len(gateway.helpers) != 1 || len(gateway.moved) != 1 {
				t.Fatalf("the gateway has the helpers %v, for %q", gateway.helpers, gateway.moved)
			}
			got := gateway.helpers[0]
			hasVariable := c.variable == "" || slices.Contains(got.Env, c.variable)
			hasDir := strings.HasSuffix(got.Dir, c.dir) && (got.Dir == "") == (c.dir == "")
			if !slices.Contains(got.Argv, "vault read") || got.Timeout != c.timeout || got.Lifetime != c.lifetime || !hasVariable || !hasDir {
				t.Errorf("the helper is %+v", got)
			}
			if strings.Contains(given, "vault read") || !strings.Contains(given, "placeholder") {
				t.Errorf("the agent is given:\n%s", given)
			}
		})
	}
}
