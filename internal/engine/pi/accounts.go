package pi

import (
	"cmp"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/engine/provider"
	"github.com/locum/locum/internal/util/keyhelper"
)

const (
	azureURLVariable = "AZURE_OPENAI_BASE_URL"
	// helperTimeout is the time that Pi gives a command for a key.
	helperTimeout = 10 * time.Second
	// vertexMarker stands in a key's place to say that Google's own credentials are used.
	vertexMarker = "gcp-vertex-credentials"
)

// userFiles holds the parts of the user's files that say which provider is used, and where keys go.
type userFiles struct {
	dir    string
	models struct {
		Providers map[string]struct {
			BaseURL, APIKey, OAuth string
			Headers                map[string]string
			Models                 []struct {
				BaseURL string
				Headers map[string]any
			}
		}
	}
	auth map[string]struct {
		Type, Key string
		// Env outranks the user's variables, for this provider.
		Env map[string]string
	}
	settings struct {
		DefaultProvider, DefaultModel string
		EnabledModels                 []string
	}
}

func readUserFiles(dir string) userFiles {
	files := userFiles{dir: dir}
	home.Peek(dir+"/models.json", &files.models)
	home.Peek(dir+"/auth.json", &files.auth)
	home.Peek(dir+"/settings.json", &files.settings)
	return files
}

// variables returns the lookup of variables as one provider sees them.
func (f userFiles) variables(id string) func(string) string {
	return func(name string) string { return cmp.Or(f.auth[id].Env[name], os.Getenv(name)) }
}

// keySetting is a place in the user's files that gives a provider's key.
type keySetting struct {
	provider, file string
	// path leads to the setting in that file.
	path []string
	// key is the key that the setting stands for, or the gateway's name for its command.
	key string
	// scheme is what comes before the key in a header, such as "Bearer ".
	scheme string
}

// accounts returns the user's providers, and the settings that give their keys.
func (f userFiles) accounts(h *home.Home) (provider.Accounts, []keySetting) {
	accounts := provider.Accounts{}
	settings := append(f.addModels(h, accounts), f.addSaved(h, accounts)...)
	if token := os.Getenv("ANTHROPIC_OAUTH_TOKEN"); token != "" {
		account := accounts.Get("anthropic")
		account.SignsItself = true
		account.Keys = append(account.Keys, token)
	}

	accounts.AddBuiltIns(f.usualURL)
	if azure := accounts[provider.Azure]; azure != nil {
		// Here alone, Pi's variables outrank its settings.
		azure.BaseURL = withAzurePath(cmp.Or(f.variables(provider.Azure)(azureURLVariable), azure.UsualURL, azure.BaseURL))
	}
	return accounts, settings
}

// addModels adds the providers in models.json.
func (f userFiles) addModels(h *home.Home, accounts provider.Accounts) (settings []keySetting) {
	for id, p := range f.models.Providers {
		account := accounts.Get(id)
		account.BaseURL = p.BaseURL
		account.HasExtras = len(p.Headers) > 0
		// A Radius server of the user's own gives the URLs in its catalogue, and no setting moves them.
		account.SignsItself = p.OAuth != ""
		for _, model := range p.Models {
			account.HasExtras = account.HasExtras || len(model.Headers) > 0
			if model.BaseURL != "" {
				account.OtherURLs = append(account.OtherURLs, model.BaseURL)
			}
		}
		key := f.resolve(h, id, modelsFile, p.APIKey)
		account.Keys = append(account.Keys, key)
		settings = append(settings, keySetting{provider: id, file: modelsFile, path: []string{"providers", id, "apiKey"}, key: key})
		for name, setting := range p.Headers {
			value := f.resolve(h, id, modelsFile, setting)
			key := account.HeaderKeys.Add(name, value)
			path := []string{"providers", id, "headers", name}
			settings = append(settings, keySetting{provider: id, file: modelsFile, path: path, key: key, scheme: strings.TrimSuffix(value, key)})
		}
	}
	return settings
}

// addSaved adds the credentials in auth.json.
func (f userFiles) addSaved(h *home.Home, accounts provider.Accounts) (settings []keySetting) {
	for id, saved := range f.auth {
		account := accounts.Get(id)
		account.HasExtras = account.HasExtras || len(saved.Env) > 0
		if saved.Type != "api_key" || saved.Key == vertexMarker {
			account.SignsItself = true
			account.IgnoresVariables = true
			continue
		}
		key := f.resolve(h, id, authFile, saved.Key)
		account.Keys = append(account.Keys, key)
		settings = append(settings, keySetting{provider: id, file: authFile, path: []string{id, "key"}, key: key})
	}
	return settings
}

// resolve takes a key as Pi's files give it: as it is, with $NAME or ${NAME} in it, or as !COMMAND.
func (f userFiles) resolve(h *home.Home, id, file, setting string) string {
	if line, ok := strings.CutPrefix(setting, "!"); ok {
		command := keyhelper.Command{Setting: f.dir + "/" + file + " for " + id, Argv: keyhelper.Shell(line), Timeout: helperTimeout}
		if file == modelsFile {
			// Pi runs these for each request, and those in auth.json once.
			command.Lifetime = time.Nanosecond
		}
		return h.Helper(command)
	}
	// Earlier versions of Pi took a variable's bare name.
	if key := os.Getenv(setting); key != "" {
		return key
	}
	complete := true
	key := os.Expand(setting, func(name string) string {
		if name == "$" || name == "!" {
			return name
		}
		value := f.variables(id)(name)
		complete = complete && value != ""
		return value
	})
	if !complete {
		return ""
	}
	return key
}

// usualURL gives the clouds the URLs that the user's variables lead to.
func (f userFiles) usualURL(id, baseURL string) (string, string) {
	getenv := f.variables(id)
	switch id {
	case provider.Bedrock:
		return id, provider.BedrockURL(provider.AWSRegion(getenv))
	case provider.Azure:
		return id, provider.AzureURL(getenv("AZURE_OPENAI_RESOURCE_NAME"))
	case provider.Vertex:
		return id, provider.VertexURL
	default:
		return id, baseURL
	}
}

// withAzurePath completes the URL of an Azure resource. Pi does that only where it sees Azure's own host.
func withAzurePath(address string) string {
	parsed, err := url.Parse(strings.TrimRight(address, "/"))
	if err != nil || !strings.HasSuffix(parsed.Hostname(), ".azure.com") {
		return address
	}
	if !slices.Contains([]string{"", "/openai", "/openai/v1/responses"}, parsed.Path) {
		return address
	}
	return parsed.Scheme + "://" + parsed.Host + "/openai/v1"
}
