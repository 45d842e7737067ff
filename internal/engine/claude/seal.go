package claude

import (
	"cmp"
	"os"
	"strings"

	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/engine/provider"
)

const baseURLVariable = "ANTHROPIC_BASE_URL"

// seal puts Claude Code's API keys behind the gateway, or else lets it reach its provider itself.
// from is the user's own folder. The edit is for their settings, whose variables outrank the environment's.
func seal(h *home.Home, from string) home.Edit {
	var settings struct {
		Env          map[string]string
		APIKeyHelper string
	}
	home.Peek(from+"/settings.json", &settings)
	getenv := func(name string) string { return cmp.Or(settings.Env[name], os.Getenv(name)) }
	unchanged := func(content string) (string, error) { return content, nil }

	var saved struct{ PrimaryAPIKey string }
	home.Peek(home.Real("CLAUDE_CONFIG_DIR", "")+"/.claude.json", &saved)
	keys := []string{
		getenv("ANTHROPIC_API_KEY"), getenv("ANTHROPIC_AUTH_TOKEN"), os.Getenv("ANTHROPIC_API_KEY"), os.Getenv("ANTHROPIC_AUTH_TOKEN"),
	}
	// A key in a variable outranks a login or a helper, and a saved key does not.
	if !home.Exists(loginFile()) && getenv("CLAUDE_CODE_OAUTH_TOKEN") == "" && settings.APIKeyHelper == "" {
		keys = append(keys, saved.PrimaryAPIKey)
	}

	h.Reach(provider.CloudHosts(getenv)...)
	moved, ok := h.Guard(cmp.Or(getenv(baseURLVariable), provider.AnthropicURL), keys...)
	if !ok {
		h.Reach(strings.Fields(provider.AnthropicHosts)...)
		h.ReachServers(getenv(baseURLVariable))
		return unchanged
	}
	h.Withhold(saved.PrimaryAPIKey)
	// It asks Anthropic about the account whatever the base URL, which a placeholder could not do.
	h.Quiet("api.anthropic.com")
	h.Set(baseURLVariable, moved)
	if settings.Env[baseURLVariable] == "" {
		return unchanged
	}
	return home.With(moved, "env", baseURLVariable)
}
