// Package provider knows the model providers' hosts, and puts the accounts of an agent that can use many behind the gateway.
package provider

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/locum/locum/internal/engine/home"
)

// Account is what the user's settings say about one provider.
type Account struct {
	// BaseURL is empty for the provider's usual one.
	BaseURL string
	// OtherURLs are those of single models, which the provider's setting does not move.
	OtherURLs []string
	// Keys are the API keys that the settings hold or name.
	Keys []string
	// SignsItself is true when the agent has a credential that locum does not handle, such as a login or a command's output.
	SignsItself bool
}

// Accounts are found by the agent's name for their provider.
type Accounts map[string]*Account

// Get returns an account, and makes it if there is none.
func (all Accounts) Get(id string) *Account {
	if all[id] == nil {
		all[id] = &Account{}
	}
	return all[id]
}

// Seal keeps every key that it can from the agent, and lets it reach the other accounts' hosts itself.
// It returns, by provider, the base URLs that the agent must be given. usual adapts a built-in provider to the agent:
// it returns the agent's own name and base URL for it, or no URL if the agent's is not known.
func (all Accounts) Seal(h *home.Home, usual func(id, baseURL string) (string, string)) map[string]string {
	defaults := map[string]string{}
	for _, b := range builtIns {
		id, baseURL := usual(strings.Fields(b.ids)[0], b.baseURL)
		defaults[id] = baseURL
		if keys := b.keysInVariables(); len(keys) > 0 {
			all.Get(id).Keys = append(all.Get(id).Keys, keys...)
		}
	}

	moved := map[string]string{}
	for _, id := range slices.Sorted(maps.Keys(all)) {
		account := all[id]
		baseURL := cmp.Or(account.BaseURL, defaults[id])
		if !account.SignsItself && len(account.OtherURLs) == 0 {
			if address, ok := h.Guard(baseURL, account.Keys...); ok {
				moved[id] = address
				continue
			}
		}
		h.Reach(findBuiltIn(id).allHosts()...)
		h.ReachServers(account.BaseURL)
		h.ReachServers(account.OtherURLs...)
	}
	h.Reach(CloudHosts(h.Getenv)...)
	return moved
}
