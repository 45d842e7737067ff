package agy

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/provider"
)

const (
	baseURLVariable = "GOOGLE_GEMINI_BASE_URL"
	// ownHosts are agy's beside Gemini CLI's. With a login, it does not start unless it can fetch the account's picture.
	ownHosts = "daily-cloudcode-pa.googleapis.com antigravity-unleash.goog lh3.googleusercontent.com aiplatform.googleapis.com"
)

// withNetwork adds agy's hosts and its MCP servers to needs, and puts an API key behind the gateway if there is one.
func (e *Engine) withNetwork(needs engine.Needs, gateway engine.Gateway) (engine.Needs, error) {
	needs.Hosts = slices.Concat(strings.Fields(provider.GoogleHosts), strings.Fields(ownHosts), provider.CloudHosts(os.Getenv))
	needs.QuietHosts = []string{"play.googleapis.com"}
	for _, server := range e.config.MCP {
		needs.Servers = append(needs.Servers, server.URL)
	}
	if e.config.Auth != APIKey || gateway == nil {
		return needs, nil
	}
	key := os.Getenv(keyVariable)
	moved, err := gateway.Move(cmp.Or(os.Getenv(baseURLVariable), provider.GeminiURL), key)
	if err != nil {
		return needs, fmt.Errorf("keep %s outside the run: %w", keyVariable, err)
	}
	needs.Set = map[string]string{baseURLVariable: moved, keyVariable: gateway.Placeholder(key)}
	return needs, nil
}
