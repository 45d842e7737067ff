package engine_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/acp"
	"github.com/locum/locum/internal/engine/claude"
	"github.com/locum/locum/internal/engine/pi"
)

func TestAKeyThatCannotStayOutsideNeedsConsent(t *testing.T) {
	const openCodeSaved, piSaved, piModels = ".local/share/opencode/auth.json", ".pi/agent/auth.json", ".pi/agent/models.json"
	const ownRadius = `{"providers":{"own":{"baseUrl":"https://own.test","oauth":"radius"}}}`
	for name, c := range map[string]struct {
		engine engine.Engine
		model  string
		has    has
		// reason is part of the one reason that is given. It is empty if the run needs no consent.
		reason string
	}{
		"an unknown URL": {acp.OpenCode(), "rare/m", has{openCodeSaved: `{"rare":{"type":"api","key":"<key>"}}`}, "give it a base URL"},
		"a header for an unknown URL": {acp.OpenCode(), "rare/m",
			has{".config/opencode/opencode.json": `{"provider":{"rare":{"options":{"headers":{"X-Token":"<key>"}}}}}`}, "give it a base URL"},
		"a key beside a login that may be ignored": {acp.OpenCode(), "xai/m", has{
			openCodeSaved: `{"xai":{"type":"oauth"}}`, ".config/opencode/opencode.json": `{"provider":{"xai":{"options":{"apiKey":"<key>"}}}}`,
		}, "also have a login"},
		"a Radius server's saved key":   {pi.New(), "own/m", has{piModels: ownRadius, piSaved: `{"own":{"type":"api_key","key":"<key>"}}`}, "its own URLs"},
		"the public Radius key for one": {pi.New(), "own/m", has{piModels: ownRadius, "RADIUS_API_KEY": "<key>"}, "its own URLs"},
		"a cloud without a resource":    {claude.New(), "", has{"CLAUDE_CODE_USE_FOUNDRY": "1", "ANTHROPIC_FOUNDRY_API_KEY": "<key>"}, "give it a base URL"},
		"a key beside a login's token":  {claude.New(), "", has{"ANTHROPIC_AUTH_TOKEN": "sk-ant-oat-token", "ANTHROPIC_API_KEY": "<key>"}, "also have a login"},

		"a provider that is not in use": {acp.OpenCode(), "opencode/free", has{openCodeSaved: `{"rare":{"type":"api","key":"<key>"}}`}, ""},
		"a Radius server's login":       {pi.New(), "own/m", has{piModels: ownRadius, piSaved: `{"own":{"type":"oauth"}}`, "RADIUS_API_KEY": "<key>"}, ""},
		"a command, which runs inside":  {pi.New(), "own/m", has{piModels: ownRadius, piSaved: `{"own":{"type":"api_key","key":"!vault read"}}`}, ""},
		"Copilot's token":               {pi.New(), "github-copilot/m", has{"COPILOT_GITHUB_TOKEN": "token-of-the-forge"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			needs, _, given := prepare(t, c.engine, c.has, engine.Options{Model: c.model})
			needsConsent := c.reason != ""
			if (len(needs.Exposed) > 0) != needsConsent || strings.Contains(given, key) != needsConsent {
				t.Fatalf("the user must agree to %v, and the agent is given:\n%s", needs.Exposed, given)
			}
			for _, exposed := range needs.Exposed {
				if exposed.Key != key || !strings.Contains(exposed.Reason, c.reason) {
					t.Errorf("the user must agree to %v", exposed)
				}
			}
		})
	}
}
