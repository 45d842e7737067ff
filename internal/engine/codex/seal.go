package codex

import (
	"cmp"
	"os"
	"strings"

	"github.com/joho/godotenv"
	"github.com/pelletier/go-toml/v2"

	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/engine/provider"
	"github.com/locum/locum/internal/util/text"
)

// builtInProvider is the one that Codex uses unless its config names another.
const builtInProvider = "openai"

// maxSettings is the size of the largest settings file that is looked into.
const maxSettings = 1 << 20

// account is what the user's files say about Codex's providers and credentials.
type account struct {
	config struct {
		Provider  string                    `toml:"model_provider"`
		BaseURL   string                    `toml:"openai_base_url"`
		LoginURL  string                    `toml:"chatgpt_base_url"`
		Store     string                    `toml:"cli_auth_credentials_store"`
		Providers map[string]customProvider `toml:"model_providers"`
	}
	auth struct {
		Mode string `json:"auth_mode"`
		Key  string `json:"OPENAI_API_KEY"`
		// Tokens only tells whether there is a login.
		Tokens *struct{} `json:"tokens"`
	}
	dotEnv map[string]string
}

type customProvider struct {
	BaseURL        string `toml:"base_url"`
	KeyVariable    string `toml:"env_key"`
	Key            string `toml:"experimental_bearer_token"`
	UsesOpenAIAuth bool   `toml:"requires_openai_auth"`
}

// readAccount takes what it can from the user's folder. Copying the files is what reports a fault in them.
func readAccount(from string) account {
	var a account
	config, _ := text.ReadFile(from+"/config.toml", maxSettings)
	_ = toml.Unmarshal([]byte(config), &a.config)
	home.Peek(from+"/auth.json", &a.auth)
	dotEnv, _ := text.ReadFile(from+"/.env", maxSettings)
	a.dotEnv, _ = godotenv.Unmarshal(dotEnv)
	return a
}

// variable returns the values that Codex may find for a name.
func (a account) variable(name string) []string { return []string{os.Getenv(name), a.dotEnv[name]} }

// openAIKeys are all the keys that Codex may send to OpenAI.
func (a account) openAIKeys() []string {
	keys := append(a.variable("CODEX_API_KEY"), a.variable("OPENAI_API_KEY")...)
	return append(keys, a.auth.Key)
}

// mayUseLogin reports whether Codex may sign in with something other than a key that locum can see.
func (a account) mayUseLogin() bool {
	if os.Getenv("CODEX_API_KEY") != "" {
		return false
	}
	inKeyring := a.config.Store != "" && a.config.Store != "file"
	return a.auth.Tokens != nil && a.auth.Mode != "apikey" || inKeyring || os.Getenv("CODEX_ACCESS_TOKEN") != ""
}

// seal puts Codex's API keys behind the gateway, and lets it reach the providers that have none.
// It returns the moved base URLs, by provider.
func seal(h *home.Home, from string) map[string]string {
	a := readAccount(from)
	providers := map[string]customProvider{}
	if cmp.Or(a.config.Provider, builtInProvider) == builtInProvider {
		providers[builtInProvider] = customProvider{BaseURL: cmp.Or(a.config.BaseURL, os.Getenv("OPENAI_BASE_URL")), UsesOpenAIAuth: true}
	}
	for id, custom := range a.config.Providers {
		if id != builtInProvider {
			providers[id] = custom
		}
	}

	moved := map[string]string{}
	for id, p := range providers {
		keys := append(a.variable(p.KeyVariable), p.Key)
		if p.UsesOpenAIAuth && !a.mayUseLogin() {
			keys = append(keys, a.openAIKeys()...)
		}
		if address, ok := h.Guard(cmp.Or(p.BaseURL, provider.OpenAIURL), keys...); ok {
			moved[id] = address
			continue
		}
		h.ReachServers(p.BaseURL, a.config.LoginURL)
		if p.UsesOpenAIAuth || p.BaseURL == "" {
			h.Reach(strings.Fields(provider.OpenAIHosts)...)
		}
	}
	// Keys that no provider uses would only be there to be read.
	h.Withhold(a.openAIKeys()...)
	h.Reach(provider.CloudHosts(h.Getenv)...)
	h.Quiet("chatgpt.com", "ab.chatgpt.com")
	return moved
}
