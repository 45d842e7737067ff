package pi

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/engine/provider"
)

// The user's files that hold keys.
const (
	modelsFile = "models.json"
	authFile   = "auth.json"
)

// sealed is what must change in the copies of the user's files.
type sealed struct {
	// edits are found by the file's name.
	edits map[string][]home.Edit
	// leftOut are the providers that the run is not to have.
	leftOut []string
}

func (s sealed) set(file, value string, path ...string) {
	s.edits[file] = append(s.edits[file], home.With(value, path...))
}

// seal puts the API keys of Pi's providers behind the gateway, and leaves out the other credentials that the run will not use.
func seal(h *home.Home, o engine.Options, from string) sealed {
	h.Quiet("pi.dev")
	files := readUserFiles(from)
	accounts, keySettings := files.accounts(h)
	result := accounts.Seal(h, provider.Use{All: o.AllProviders, Main: files.usedProvider(accounts, o)})

	s := sealed{edits: map[string][]home.Edit{}, leftOut: result.LeftOut}
	if len(s.leftOut) > 0 {
		s.edits[authFile] = []home.Edit{home.Without(s.leftOut...)}
	}
	if len(s.leftOut) > 0 && len(files.models.Providers) > 0 {
		s.edits[modelsFile] = []home.Edit{home.WithoutIn("/providers", s.leftOut...)}
	}
	for id, moved := range result.Moved {
		s.move(h, files, id, moved)
	}
	for _, setting := range keySettings {
		if placeholder, ok := h.Placeholder(setting.key); ok && !slices.Contains(s.leftOut, setting.provider) {
			s.set(setting.file, setting.scheme+placeholder, setting.path...)
		}
	}
	return s
}

// move leads one provider to the gateway.
func (s sealed) move(h *home.Home, files userFiles, id string, moved provider.Moved) {
	if moved.BaseURL != "" {
		s.set(modelsFile, moved.BaseURL, "providers", id, "baseUrl")
	}
	for i, model := range files.models.Providers[id].Models {
		if address, ok := moved.Others[model.BaseURL]; ok {
			s.set(modelsFile, address, "providers", id, "models", strconv.Itoa(i), "baseUrl")
		}
	}
	switch id {
	case provider.Bedrock:
		// Its client would speak HTTP/2 to the gateway without asking.
		h.Set("AWS_BEDROCK_FORCE_HTTP1", "1")
	case provider.Azure:
		h.Set(azureURLVariable, moved.BaseURL)
		if files.auth[id].Env[azureURLVariable] != "" {
			s.set(authFile, moved.BaseURL, id, "env", azureURLVariable)
		}
	}
}

// usedProvider returns the provider that Pi will use, or nothing where only Pi can tell:
// it matches part of a model's name against its catalogue, and has its own order of providers.
func (f userFiles) usedProvider(accounts provider.Accounts, o engine.Options) string {
	known := accounts.Serving(o.Uses)
	if o.Model != "" {
		return cmp.Or(known, accounts.Serving(o.Model))
	}
	// A list of enabled models outranks the default.
	if f.settings.DefaultModel != "" && len(f.settings.EnabledModels) == 0 {
		return cmp.Or(known, accounts.Serving(f.settings.DefaultProvider+"/"+f.settings.DefaultModel))
	}
	return cmp.Or(known, accounts.Only())
}
