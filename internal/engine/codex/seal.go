package codex

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/joho/godotenv"
	"github.com/pelletier/go-toml/v2"

	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/engine/provider"
	"github.com/locum/locum/internal/util/keyhelper"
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
		Tokens  *struct{} `json:"tokens"`
		Bedrock struct {
			Key    string `json:"api_key"`
			Region string
		} `json:"bedrock_api_key"`
	}
	dotEnv map[string]string
}

type customProvider struct {
	BaseURL        string `toml:"base_url"`
	KeyVariable    string `toml:"env_key"`
	Key            string `toml:"experimental_bearer_token"`
	UsesOpenAIAuth bool   `toml:"requires_openai_auth"`
	// Headers are sent as they are, and HeaderVariables name the variables that hold the values of others.
	Headers         map[string]string `toml:"http_headers"`
	HeaderVariables map[string]string `toml:"env_http_headers"`
	// Auth is the command that prints its key.
	Auth struct {
		Command, Cwd string
		Args         []string
		Timeout      *int64 `toml:"timeout_ms"`
		Lifetime     *int64 `toml:"refresh_interval_ms"`
	}
	// AWS is for Bedrock alone.
	AWS struct{ Profile, Region string }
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

// usesOpenAIAuth reports whether the provider that Codex is set to use takes OpenAI's login or keys.
func (a account) usesOpenAIAuth() bool {
	return cmp.Or(a.config.Provider, builtInProvider) == builtInProvider || a.config.Providers[a.config.Provider].UsesOpenAIAuth
}

// mayUseLogin reports whether Codex may sign in with something other than a key that locum can see.
func (a account) mayUseLogin() bool {
	if os.Getenv("CODEX_API_KEY") != "" || !a.usesOpenAIAuth() {
		return false
	}
	inKeyring := a.config.Store != "" && a.config.Store != "file"
	return a.auth.Tokens != nil && a.auth.Mode != "apikey" || inKeyring || os.Getenv("CODEX_ACCESS_TOKEN") != ""
}

// providers returns those of the user's own, and the built-in one that is chosen.
func (a account) providers() map[string]customProvider {
	providers := map[string]customProvider{}
	maps.Copy(providers, a.config.Providers)
	delete(providers, builtInProvider)
	switch a.config.Provider {
	case "", builtInProvider:
		providers[builtInProvider] = customProvider{BaseURL: cmp.Or(a.config.BaseURL, os.Getenv("OPENAI_BASE_URL")), UsesOpenAIAuth: true}
	case provider.Bedrock:
		p := providers[provider.Bedrock]
		region := cmp.Or(a.auth.Bedrock.Region, p.AWS.Region, provider.AWSRegion(os.Getenv))
		p.BaseURL = cmp.Or(p.BaseURL, provider.MantleURL(region)+"/openai/v1")
		p.Key = a.auth.Bedrock.Key
		// With a profile, Codex signs its requests.
		if p.AWS.Profile == "" {
			p.KeyVariable = provider.BedrockKeyVariable
		}
		providers[provider.Bedrock] = p
	}
	return providers
}

// headerKeys returns the credentials in a provider's extra headers.
func (a account) headerKeys(p customProvider) home.HeaderKeys {
	keys := home.HeaderKeys{}
	for name, value := range p.Headers {
		keys.Add(name, value)
	}
	for name, variable := range p.HeaderVariables {
		keys.Add(name, cmp.Or(a.dotEnv[variable], os.Getenv(variable)))
	}
	return keys
}

// helper returns the gateway's name for the command that prints a provider's key, or nothing. from is the user's folder.
func (p customProvider) helper(h *home.Home, id, from string) string {
	if p.Auth.Command == "" {
		return ""
	}
	// The defaults are Codex's.
	command := keyhelper.Command{
		Setting:  "model_providers." + id + ".auth of " + from + "/config.toml",
		Argv:     append([]string{p.Auth.Command}, p.Auth.Args...),
		Timeout:  time.Duration(*cmp.Or(p.Auth.Timeout, new(int64(5_000)))) * time.Millisecond,
		Lifetime: time.Duration(*cmp.Or(p.Auth.Lifetime, new(int64(300_000)))) * time.Millisecond,
	}
	if p.Auth.Cwd != "" {
		command.Dir = absolute(p.Auth.Cwd, from)
	}
	return h.Helper(command)
}

// move is what changes for a provider that is behind the gateway.
type move struct {
	baseURL string
	// helperKey is the placeholder for what its command prints, if it has one.
	helperKey string
}

// seal puts Codex's API keys behind the gateway, and lets it reach the providers that have none.
// It returns the moves, by provider.
func seal(h *home.Home, from string) map[string]move {
	a := readAccount(from)
	moves := map[string]move{}
	for id, p := range a.providers() {
		helper := p.helper(h, id, from)
		keys := append(a.variable(p.KeyVariable), p.Key, helper)
		if p.UsesOpenAIAuth && !a.mayUseLogin() {
			keys = append(keys, a.openAIKeys()...)
		}
		var headers home.HeaderKeys
		if maySign := p.UsesOpenAIAuth || id == provider.Bedrock; !maySign || home.AnyKey(keys) {
			headers = a.headerKeys(p)
		}
		if address, ok := h.GuardWith(cmp.Or(p.BaseURL, provider.OpenAIURL), headers, keys...); ok {
			placeholder, _ := h.Placeholder(helper)
			moves[id] = move{baseURL: address, helperKey: placeholder}
			continue
		}
		h.ReachServers(p.BaseURL, a.config.LoginURL)
		if p.UsesOpenAIAuth || p.BaseURL == "" {
			h.Reach(strings.Fields(provider.OpenAIHosts)...)
		}
	}
	if a.config.Provider == provider.Bedrock {
		h.Pass(provider.BedrockKeyVariable, "AWS_REGION", "AWS_DEFAULT_REGION")
	}
	// Keys that no provider uses would only be there to be read.
	h.Withhold(slices.Concat(a.openAIKeys(), a.variable("AZURE_OPENAI_API_KEY"), []string{a.auth.Bedrock.Key})...)
	if !a.mayUseLogin() {
		h.Withhold(os.Getenv("CODEX_ACCESS_TOKEN"))
	}
	h.Reach(provider.CloudHosts(h.Getenv)...)
	h.Quiet("chatgpt.com", "ab.chatgpt.com")
	return moves
}
