// Package provider knows the model providers' hosts, and puts the accounts of an agent that can use many behind the gateway.
package provider

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/util/hosts"
)

// Account is what the user's settings say about one provider.
type Account struct {
	// BaseURL is empty for the provider's usual one.
	BaseURL string
	// OtherURLs are those of single models, which the provider's setting does not move.
	OtherURLs []string
	// MovedOthers, which Seal fills, gives the URL that must take the place of each of those.
	MovedOthers map[string]string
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
		if address, ok := account.guard(h, baseURL, findBuiltIn(id).ids != ""); ok {
			if address != "" {
				moved[id] = address
			}
			continue
		}
		h.Reach(findBuiltIn(id).allHosts()...)
		h.ReachServers(account.BaseURL)
		h.ReachServers(account.OtherURLs...)
	}
	h.Reach(CloudHosts(h.Getenv)...)
	return moved
}

// guard puts the account's keys behind the gateway for all its URLs, and returns the one that stands for baseURL.
// baseURL may be empty for a provider of the user's own, whose models each name a URL.
func (a *Account) guard(h *home.Home, baseURL string, isBuiltIn bool) (string, bool) {
	addresses := slices.Clone(a.OtherURLs)
	if baseURL != "" || isBuiltIn || len(addresses) == 0 {
		addresses = append(addresses, baseURL)
	}
	// Once one URL is moved the key is withheld, so all must be movable.
	isNoURL := func(address string) bool {
		_, ok := hosts.OfURL(address)
		return !ok
	}
	if a.SignsItself || slices.ContainsFunc(addresses, isNoURL) {
		return "", false
	}
	moved := map[string]string{}
	for _, address := range addresses {
		standIn, ok := h.Guard(address, a.Keys...)
		if !ok {
			return "", false
		}
		moved[address] = standIn
	}
	a.MovedOthers = moved
	return moved[baseURL], true
}
