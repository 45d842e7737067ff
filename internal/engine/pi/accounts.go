package pi

import (
	"cmp"
	"net/url"
	"os"
	"slices"
	"strconv"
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
		Providers map[string]providerSettings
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

// providerSettings is one provider in models.json.
type providerSettings struct {
	BaseURL, APIKey, OAuth string
	Headers                map[string]string
	Models                 []modelSettings
	// These change built-in models, and are found by the model's name.
	ModelOverrides, ImageModelOverrides, ClassifierModelOverrides map[string]modelSettings
}

type modelSettings struct {
	BaseURL string
	Headers map[string]string
}

// header is one of a provider's extra headers, or of one of its models'.
type header struct {
	name, setting string
	// path leads from the provider to the setting.
	path []string
}

func (p providerSettings) headers() []header {
	var all []header
	add := func(headers map[string]string, path ...string) {
		for name, setting := range headers {
			all = append(all, header{name: name, setting: setting, path: slices.Concat(path, []string{"headers", name})})
		}
	}
	add(p.Headers)
	for i, model := range p.Models {
		add(model.Headers, "models", strconv.Itoa(i))
	}
	for table, overrides := range map[string]map[string]modelSettings{
		"modelOverrides":           p.ModelOverrides,
		"imageModelOverrides":      p.ImageModelOverrides,
		"classifierModelOverrides": p.ClassifierModelOverrides,
	} {
		for id, model := range overrides {
			add(model.Headers, table, id)
		}
	}
	return all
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
	addAnthropicToken(accounts)
	for _, account := range accounts {
		// A Radius server of the user's own falls back on the public one's key.
		if account.NamesOwnURLs && !account.SignsItself && !home.AnyKey(account.Keys) {
			account.Keys = append(account.Keys, os.Getenv("RADIUS_API_KEY"))
		}
	}

	accounts.AddBuiltIns(f.usualURL)
	if azure := accounts[provider.Azure]; azure != nil {
		// Here alone, Pi's variables outrank its settings.
		azure.BaseURL = withAzurePath(cmp.Or(f.variables(provider.Azure)(azureURLVariable), azure.UsualURL, azure.BaseURL))
	}
	return accounts, settings
}

// addAnthropicToken adds a login's token from its variable, if Pi would use that. It outranks ANTHROPIC_API_KEY alone.
func addAnthropicToken(accounts provider.Accounts) {
	token := os.Getenv("ANTHROPIC_OAUTH_TOKEN")
	if token == "" || os.Getenv("ANTHROPIC_AUTH_TOKEN") != "" {
		return
	}
	account := accounts.Get("anthropic")
	if account.SignsItself || home.AnyKey(account.Keys) {
		return
	}
	account.SignsItself = true
	account.IgnoresVariables = true
	account.Token = token
}

// addModels adds the providers in models.json.
func (f userFiles) addModels(h *home.Home, accounts provider.Accounts) (settings []keySetting) {
	for id, p := range f.models.Providers {
		account := accounts.Get(id)
		account.BaseURL = p.BaseURL
		account.NamesOwnURLs = p.OAuth != ""
		for _, model := range p.Models {
			if model.BaseURL != "" {
				account.OtherURLs = append(account.OtherURLs, model.BaseURL)
			}
		}
		key := f.resolve(h, id, modelsFile, p.APIKey)
		account.Keys = append(account.Keys, key)
		account.IgnoresVariables = key != ""
		settings = append(settings, keySetting{provider: id, file: modelsFile, path: []string{"providers", id, "apiKey"}, key: key})
		for _, header := range p.headers() {
			account.HasExtras = true
			value := f.resolve(h, id, modelsFile, header.setting)
			key := account.HeaderKeys.Add(header.name, value)
			path := slices.Concat([]string{"providers", id}, header.path)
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
		account.SignsItself = saved.Type != "api_key" || saved.Key == vertexMarker
		key := ""
		if !account.SignsItself {
			key = f.resolve(h, id, authFile, saved.Key)
		}
		if key == "" && !account.SignsItself {
			continue
		}
		// What is saved outranks the key in models.json, and the variables.
		h.Withhold(account.Keys...)
		account.Keys = []string{key}
		account.IgnoresVariables = true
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
