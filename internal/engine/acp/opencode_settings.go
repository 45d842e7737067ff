package acp

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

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

// openCodeSource is the part of one source of settings that tells of providers and models.
type openCodeSource struct {
	// dir is the folder of its file. It is empty for settings that are in no file.
	dir string

	Model      string
	SmallModel string `json:"small_model"`
	// The singular names are version 1's, and the plural ones version 2's.
	Provider, Providers map[string]openCodeProvider
	Agent, Agents, Mode map[string]struct{ Model string }
}

type openCodeProvider struct {
	API     string
	Env     []string
	Headers map[string]string
	// Options is version 1's name, and Settings version 2's.
	Options, Settings openCodeOptions
	Models            map[string]struct {
		Headers           map[string]string
		Options, Settings openCodeOptions
	}
}

// headers returns the tables of extra headers, the provider's own and its models'.
func (p openCodeProvider) headers() []map[string]string {
	tables := []map[string]string{p.Headers, p.Options.Headers, p.Settings.Headers}
	for _, model := range p.Models {
		tables = append(tables, model.Headers, model.Options.Headers, model.Settings.Headers)
	}
	return tables
}

type openCodeOptions struct {
	BaseURL, APIKey string
	Headers         map[string]string
	// Endpoint and Region are Bedrock's, and the rest is Azure's.
	Endpoint, Region, ResourceName string
	UseDeploymentBasedURLs         bool
}

// openCodeUser is what the user's settings and saved credentials say, with the stronger sources laid over the weaker.
type openCodeUser struct {
	accounts provider.Accounts
	// clouds holds, by provider, the options from which a cloud's URL is made.
	clouds map[string]openCodeOptions
	// model is the default one, and otherModels are those for titles and for the user's own agents.
	model       string
	otherModels []string
}

func readOpenCodeUser(saved []savedCredential) *openCodeUser {
	u := &openCodeUser{accounts: provider.Accounts{}, clouds: map[string]openCodeOptions{}}
	var logins map[string]struct {
		Type, Key string
		Metadata  openCodeOptions
	}
	home.Peek(realOpenCodeLogin(), &logins)
	for id, login := range logins {
		if login.Type != "api" {
			login.Key = ""
		}
		// Version 2 reads only its database. Version 1 ignores a login whose plugin it lacks, and always has ChatGPT's.
		u.addSaved(id, login.Key, len(saved) == 0 && id == "openai")
		u.addCloudOptions(id, login.Metadata)
	}
	for _, credential := range saved {
		u.addSaved(credential.Provider, credential.key(), true)
		u.addCloudOptions(credential.Provider, credential.cloudOptions())
	}

	var files []string
	for _, name := range openCodeFiles {
		files = append(files, realOpenCodeConfig()+"/"+name)
	}
	for _, file := range append(files, home.Real("OPENCODE_CONFIG", "")) {
		source := openCodeSource{dir: filepath.Dir(file)}
		home.Peek(file, &source)
		u.addSource(source)
	}
	var source openCodeSource
	home.PeekText(os.Getenv("OPENCODE_CONFIG_CONTENT"), &source)
	u.addSource(source)
	u.otherModels = append(u.otherModels, modelsOfAgentFiles()...)
	return u
}

// addSaved adds a saved credential. One without a key is a login, which outranks every key if OpenCode is sure to use it.
func (u *openCodeUser) addSaved(id, key string, isUsed bool) {
	account := u.accounts.Get(id)
	account.Keys = append(account.Keys, key)
	account.SignsItself = key == ""
	account.IgnoresVariables = account.SignsItself && isUsed
}

func (u *openCodeUser) addSource(s openCodeSource) {
	u.model = cmp.Or(fromVariable(s.Model), u.model)
	u.otherModels = append(u.otherModels, fromVariable(s.SmallModel))
	for _, agents := range []map[string]struct{ Model string }{s.Agent, s.Agents, s.Mode} {
		for _, agent := range agents {
			u.otherModels = append(u.otherModels, fromVariable(agent.Model))
		}
	}
	for _, providers := range []map[string]openCodeProvider{s.Provider, s.Providers} {
		for id, p := range providers {
			u.addProvider(id, p, s.dir)
		}
	}
}

func (u *openCodeUser) addProvider(id string, p openCodeProvider, dir string) {
	u.addCloudOptions(id, p.Options)
	u.addCloudOptions(id, p.Settings)
	account := u.accounts.Get(id)
	baseURL := cmp.Or(p.Settings.BaseURL, p.Options.BaseURL)
	account.BaseURL = cmp.Or(expand(baseURL, dir), account.BaseURL, fromVariable(p.API))
	for _, headers := range p.headers() {
		for name, setting := range headers {
			account.HasExtras = true
			if value := expand(setting, dir); !strings.Contains(value, referenceStart) {
				account.HeaderKeys.Add(name, value)
			}
		}
	}
	for _, name := range p.Env {
		account.Keys = append(account.Keys, os.Getenv(name))
	}
	// OpenCode itself reports a file that is missing.
	if key := expand(cmp.Or(p.Settings.APIKey, p.Options.APIKey), dir); !strings.Contains(key, referenceStart) {
		account.Keys = append(account.Keys, key)
	}
}

func (u *openCodeUser) addCloudOptions(id string, stronger openCodeOptions) {
	weaker := u.clouds[id]
	u.clouds[id] = openCodeOptions{
		Endpoint:               cmp.Or(fromVariable(stronger.Endpoint), weaker.Endpoint),
		Region:                 cmp.Or(fromVariable(stronger.Region), weaker.Region),
		ResourceName:           cmp.Or(fromVariable(stronger.ResourceName), weaker.ResourceName),
		UseDeploymentBasedURLs: stronger.UseDeploymentBasedURLs || weaker.UseDeploymentBasedURLs,
	}
}

// maxAgentFile is the size of the largest description of an agent that is looked into, in bytes.
const maxAgentFile = 1 << 20

// modelLine matches the model in the front matter of an agent's description.
var modelLine = text.Pattern(`(?m)^model:\s*["']?([^\s"']+)`)

// modelsOfAgentFiles returns the models that the user's own agents name in their Markdown files.
func modelsOfAgentFiles() []string {
	// What cannot be read names no model, for OpenCode either.
	config := os.DirFS(realOpenCodeConfig())
	files, _ := doublestar.Glob(config, "{agent,agents}/**/*.md")
	var models []string
	for _, file := range files {
		content, _ := text.ReadFile(filepath.Join(realOpenCodeConfig(), file), maxAgentFile)
		if match := modelLine().FindStringSubmatch(content); match != nil {
			models = append(models, match[1])
		}
	}
	return models
}

// variableReference matches an {env:NAME}, and has the name as its group.
const variableReference = `\{env:(\w+)\}`

var variableInSetting = text.Pattern(variableReference)

// fromVariable returns a setting with the values of its variables in place.
func fromVariable(setting string) string {
	return variableInSetting().ReplaceAllStringFunc(setting, func(reference string) string {
		return os.Getenv(variableInSetting().FindStringSubmatch(reference)[1])
	})
}

// expand is fromVariable that also puts in place each {file:PATH} that could hold a key.
// dir is the folder of the setting's own file, if it is in one.
func expand(setting, dir string) string {
	setting = fromVariable(setting)
	if dir != "" {
		setting = anchorFiles(dir, setting)
	}
	return fileReference().ReplaceAllStringFunc(setting, func(reference string) string {
		return cmp.Or(keyIn(referredFile(reference)), reference)
	})
}

// maxKeyFile is the size of the largest file that is taken for a key, in bytes.
const maxKeyFile = 16 << 10

// keyIn returns the content of a file as OpenCode uses it, or "". OpenCode itself reports a file that cannot be read.
func keyIn(path string) string {
	content, _ := text.ReadFile(path, maxKeyFile)
	return strings.TrimSpace(content)
}
