package claude

import (
	"os"
	"runtime"
	"strings"

	"github.com/locum/locum/internal/engine/home"
)

// credentialVariables each give Claude Code a credential, or send it to a cloud that has its own.
const credentialVariables = `ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN
	CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_USE_VERTEX CLAUDE_CODE_USE_FOUNDRY`

// CheckAuth fails when neither the environment nor the user's files give Claude Code a way to sign in.
func (agent) CheckAuth() error {
	from := home.Real("CLAUDE_CONFIG_DIR", ".claude")
	if hasSavedCredential() || hasConfiguredCredential(from) {
		return nil
	}
	return failures.NoCredentials()
}

func hasSavedCredential() bool {
	// The same file holds the logins of MCP servers, so that it exists says nothing.
	var credentials struct{ ClaudeAiOauth any }
	home.Peek(loginFile(), &credentials)
	var saved struct {
		PrimaryAPIKey string
		OAuthAccount  any
	}
	home.Peek(home.Real("CLAUDE_CONFIG_DIR", "")+"/.claude.json", &saved)

	// On macOS the login is in the keychain, and only the account's description is in a file.
	inKeychain := runtime.GOOS == "darwin" && saved.OAuthAccount != nil
	return credentials.ClaudeAiOauth != nil || saved.PrimaryAPIKey != "" || inKeychain
}

func hasConfiguredCredential(from string) bool {
	var settings struct {
		Env          map[string]any
		APIKeyHelper string
	}
	home.Peek(from+"/settings.json", &settings)
	for name := range strings.FieldsSeq(credentialVariables) {
		if os.Getenv(name) != "" || settings.Env[name] != nil && settings.Env[name] != "" {
			return true
		}
	}
	return settings.APIKeyHelper != ""
}
