package acp

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/engine/provider"
	"github.com/locum/locum/internal/util/text"
)

// openCodeFiles are the user's settings files, the weakest first.
var openCodeFiles = []string{"config.json", "opencode.json", "opencode.jsonc"}

func realOpenCodeConfig() string { return home.Real("XDG_CONFIG_HOME", ".config") + "/opencode" }

func realOpenCodeLogin() string {
	return home.Real("XDG_DATA_HOME", ".local/share") + "/opencode/auth.json"
}

// sealOpenCode puts the API keys of OpenCode's providers behind the gateway, and returns the edits that move them there.
func sealOpenCode(h *home.Home, saved []savedCredential) []home.Edit {
	// These serve its list of models, and the models that need no account.
	h.Reach("opencode.ai", "models.opencode.ai", "models.dev")
	accounts := readOpenCodeAccounts()
	for _, credential := range saved {
		account := accounts.Get(credential.Provider)
		account.Keys = append(account.Keys, credential.key())
		if credential.key() == "" {
			account.SignsItself = true
		}
	}
	var edits []home.Edit
	for id, address := range accounts.Seal(h, asOpenCodeKnowsIt) {
		edits = append(edits, withBaseURL(id, address))
	}
	return edits
}

// withBaseURL is the edit that moves a provider. Both versions understand the words of version 1,
// but version 2 ignores them where the same text describes that provider in its own.
func withBaseURL(id, address string) home.Edit {
	return func(content string) (string, error) {
		var settings openCodeProviders
		home.PeekText(content, &settings)
		if _, described := settings.Providers[id]; described {
			return home.With(address, "providers", id, "settings", "baseURL")(content)
		}
		return home.With(address, "provider", id, "options", "baseURL")(content)
	}
}

// asOpenCodeKnowsIt returns OpenCode's name for a built-in provider, and the base URL that its library uses.
func asOpenCodeKnowsIt(id, baseURL string) (string, string) {
	switch id {
	case "anthropic":
		return id, cmp.Or(os.Getenv("ANTHROPIC_BASE_URL"), baseURL+"/v1")
	case "openai":
		return id, cmp.Or(os.Getenv("OPENAI_BASE_URL"), baseURL)
	case "mistral", "minimax":
		return id, baseURL + "/v1"
	case "together":
		return "togetherai", baseURL
	case "fireworks":
		return "fireworks-ai", baseURL
	case "kimi-coding":
		return "kimi-for-coding", baseURL
	case "minimax-cn":
		return id, "https://api.minimax.cn/anthropic/v1"
	case "zai":
		return id, "https://api.z.ai/api/paas/v4"
	case "vercel-ai-gateway":
		// Its library's path changes with each version.
		return "vercel", ""
	default:
		return id, baseURL
	}
}

// openCodeProviders is the part of one source of settings that tells of providers.
type openCodeProviders struct {
	// Provider is version 1's setting, and Providers version 2's.
	Provider, Providers map[string]openCodeProvider
}

type openCodeProvider struct {
	API string
	Env []string
	// Options is version 1's name, and Settings version 2's.
	Options, Settings struct{ BaseURL, APIKey string }
}

func readOpenCodeAccounts() provider.Accounts {
	accounts := provider.Accounts{}
	var files []string
	for _, name := range openCodeFiles {
		files = append(files, realOpenCodeConfig()+"/"+name)
	}
	for _, file := range append(files, home.Real("OPENCODE_CONFIG", "")) {
		var settings openCodeProviders
		home.Peek(file, &settings)
		settings.addTo(accounts, filepath.Dir(file))
	}
	var settings openCodeProviders
	home.PeekText(os.Getenv("OPENCODE_CONFIG_CONTENT"), &settings)
	settings.addTo(accounts, "")

	var logins map[string]struct{ Type, Key string }
	home.Peek(realOpenCodeLogin(), &logins)
	for id, login := range logins {
		account := accounts.Get(id)
		if login.Type == "api" {
			account.Keys = append(account.Keys, login.Key)
		} else {
			account.SignsItself = true
		}
	}
	return accounts
}

// addTo adds the providers of the settings file in dir, which is empty for settings that are in no file.
func (s openCodeProviders) addTo(accounts provider.Accounts, dir string) {
	for id, p := range s.Provider {
		p.addTo(accounts.Get(id), dir)
	}
	for id, p := range s.Providers {
		p.addTo(accounts.Get(id), dir)
	}
}

func (p openCodeProvider) addTo(account *provider.Account, dir string) {
	baseURL := cmp.Or(p.Settings.BaseURL, p.Options.BaseURL)
	account.BaseURL = cmp.Or(fromVariable(baseURL), account.BaseURL, p.API)
	for _, name := range p.Env {
		account.Keys = append(account.Keys, os.Getenv(name))
	}
	key := fromVariable(cmp.Or(p.Settings.APIKey, p.Options.APIKey))
	if dir != "" {
		key = fromFile(key, dir)
	}
	if strings.Contains(key, "{") {
		// OpenCode puts this key together itself, from several parts.
		account.SignsItself = true
	}
	account.Keys = append(account.Keys, key)
}

// fromVariable returns the value that a setting of the form {env:NAME} stands for, and any other setting as it is.
func fromVariable(setting string) string {
	if name, ok := strings.CutPrefix(setting, "{env:"); ok && strings.Index(name, "}") == len(name)-1 {
		return os.Getenv(strings.TrimSuffix(name, "}"))
	}
	return setting
}

// fromFile returns the key that a setting of the form {file:PATH} stands for, and any other setting as it is.
func fromFile(setting, dir string) string {
	anchored := anchorFiles(dir, setting)
	if fileReference().FindString(anchored) != anchored || anchored == "" {
		return setting
	}
	return cmp.Or(keyIn(referredFile(anchored)), setting)
}

// maxKeyFile is the size of the largest file that is taken for a key, in bytes.
const maxKeyFile = 16 << 10

// keyIn returns the content of a file as OpenCode uses it, or "". OpenCode itself reports a file that cannot be read.
func keyIn(path string) string {
	content, _ := text.ReadFile(path, maxKeyFile)
	return strings.TrimSpace(content)
}
