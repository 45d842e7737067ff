package pi

import (
	"os"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/engine/provider"
)

// seal puts the API keys of Pi's providers behind the gateway, and returns the edits that move them there in models.json.
func seal(h *home.Home, from string) []home.Edit {
	h.Quiet("pi.dev")
	asBuiltIn := func(id, baseURL string) (string, string) { return id, baseURL }
	var edits []home.Edit
	accounts := readAccounts(from)
	for id, address := range accounts.Seal(h, asBuiltIn) {
		edits = append(edits, home.With(address, "providers", id, "baseUrl"))
	}
	for id, p := range readModels(from).Providers {
		for i, model := range p.Models {
			if address, ok := accounts.Get(id).MovedOthers[model.BaseURL]; ok {
				edits = append(edits, home.With(address, "providers", id, "models", strconv.Itoa(i), "baseUrl"))
			}
		}
	}
	return edits
}

// modelsFile is the part of models.json that says where keys go.
type modelsFile struct {
	Providers map[string]struct {
		BaseURL, APIKey string
		Models          []struct{ BaseURL string }
	}
}

func readModels(from string) modelsFile {
	var models modelsFile
	home.Peek(from+"/models.json", &models)
	return models
}

func readAccounts(from string) provider.Accounts {
	accounts := provider.Accounts{}
	for id, p := range readModels(from).Providers {
		account := accounts.Get(id)
		account.BaseURL = p.BaseURL
		addKey(account, p.APIKey)
		for _, model := range p.Models {
			if model.BaseURL != "" {
				account.OtherURLs = append(account.OtherURLs, model.BaseURL)
			}
		}
	}

	var logins map[string]struct{ Type, Key string }
	home.Peek(from+"/auth.json", &logins)
	for id, login := range logins {
		if login.Type == "api_key" {
			addKey(accounts.Get(id), login.Key)
		} else {
			accounts.Get(id).SignsItself = true
		}
	}
	if os.Getenv("ANTHROPIC_OAUTH_TOKEN") != "" {
		accounts.Get("anthropic").SignsItself = true
	}
	return accounts
}

// addKey takes a key as Pi's files give it: as it is, as $NAME or ${NAME}, or as !COMMAND.
func addKey(account *provider.Account, setting string) {
	name := strings.Trim(setting, "${}")
	switch {
	case strings.HasPrefix(setting, "!"), strings.Contains(name, "$"):
		account.SignsItself = true
	case strings.HasPrefix(setting, "$"), os.Getenv(name) != "":
		account.Keys = append(account.Keys, os.Getenv(name))
	default:
		account.Keys = append(account.Keys, setting)
	}
}
