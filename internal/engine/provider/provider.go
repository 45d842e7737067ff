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
	// UsualURL is that usual one, if it is known.
	UsualURL string
	// OtherURLs are those of single models, which the provider's setting does not move.
	OtherURLs []string
	// Keys are the API keys that the settings hold or name.
	Keys []string
	// Token is a login's, from a variable.
	Token string
	// HeaderKeys are those in the headers that its requests bear.
	HeaderKeys home.HeaderKeys
	// SignsItself is true when the agent has a credential that locum does not handle, such as a login.
	SignsItself bool
	// IgnoresVariables is true when a credential in the agent's files outranks a key in the provider's variables.
	IgnoresVariables bool
	// NamesOwnURLs is true when the provider's server tells the agent where its models are, so that no setting moves them.
	NamesOwnURLs bool
	// HasExtras is true when the settings give it headers or variables of its own, which may hold credentials.
	HasExtras bool
}

// Accounts are found by the agent's name for their provider.
type Accounts map[string]*Account

// Get returns an account, and makes it if there is none.
func (all Accounts) Get(id string) *Account {
	if all[id] == nil {
		all[id] = &Account{HeaderKeys: home.HeaderKeys{}}
	}
	return all[id]
}

// AddBuiltIns adds the keys in the user's variables, and the usual URLs. adapt fits a built-in provider to the agent:
// it returns the agent's own name and base URL for it, or no URL if the agent's is not known.
func (all Accounts) AddBuiltIns(adapt func(id, baseURL string) (string, string)) {
	for _, b := range builtIns {
		id, baseURL := adapt(strings.Fields(b.ids)[0], b.baseURL)
		keys := b.keysInVariables()
		if all[id] == nil && len(keys) == 0 {
			continue
		}
		account := all.Get(id)
		account.UsualURL = baseURL
		if !account.IgnoresVariables {
			account.Keys = append(account.Keys, keys...)
		}
	}
}

// Serving returns the provider among these that a model of the form PROVIDER/MODEL names, or nothing.
// A provider's name may itself hold a slash, so the longest one counts.
func (all Accounts) Serving(model string) string {
	found := ""
	for id := range all {
		if len(id) > len(found) && strings.HasPrefix(strings.ToLower(model), strings.ToLower(id)+"/") {
			found = id
		}
	}
	return found
}

// Only returns the provider of a user who has just one, and otherwise nothing.
func (all Accounts) Only() string {
	if len(all) != 1 {
		return ""
	}
	return slices.Collect(maps.Keys(all))[0]
}

// Use says whose credentials a run may hold, where they cannot stay outside it.
type Use struct {
	// All is engine.Options.AllProviders.
	All bool
	// Main is the provider of the run's model. It is empty if only the agent can tell.
	Main string
	// Others are those that the user's settings have the agent use as well.
	Others []string
}

func (u Use) includes(id string) bool { return u.All || id == u.Main || slices.Contains(u.Others, id) }

// Sealed says what must change in the agent's settings.
type Sealed struct {
	// Moved gives, for each provider behind the gateway, the URLs that take the place of its own.
	Moved map[string]Moved
	// LeftOut are the providers of which the agent must get neither the settings nor the saved credentials.
	LeftOut []string
}

// Moved holds one provider's URLs at the gateway.
type Moved struct {
	// BaseURL is empty for a provider that has none, because its models each name a URL.
	BaseURL string
	// Others are found by the URLs that they replace.
	Others map[string]string
}

// Seal keeps every key that it can from the agent. An account with any other credential is left out unless it is in use,
// and the agent then reaches its hosts itself. An API key of such an account is exposed.
func (all Accounts) Seal(h *home.Home, use Use) Sealed {
	sealed := Sealed{Moved: map[string]Moved{}}
	var needed, direct []string
	for _, id := range slices.Sorted(maps.Keys(all)) {
		account := all[id]
		known := findBuiltIn(id)
		var moved Moved
		guarded := false
		if use.includes(id) || !account.HasExtras {
			moved, guarded = account.guard(h, id)
		}
		switch {
		case guarded:
			sealed.Moved[id] = moved
		case account.holdsSecret() && !use.includes(id):
			sealed.LeftOut = append(sealed.LeftOut, id)
			continue
		default:
			direct = append(direct, id)
			h.Reach(known.allHosts()...)
			h.ReachServers(account.BaseURL)
			h.ReachServers(account.OtherURLs...)
		}
		needed = slices.Concat(needed, account.Keys, account.HeaderKeys.Keys(), []string{account.Token})
	}
	// This comes last, since two accounts may share a key.
	for _, id := range direct {
		all[id].expose(h, id)
	}
	if use.Main == "" && len(sealed.LeftOut) > 0 {
		h.Undecided()
	}
	emptyIdleVariables(h, needed)
	h.Reach(CloudHosts(h.Getenv)...)
	return sealed
}

func (a *Account) holdsSecret() bool {
	return a.SignsItself || a.HasExtras || slices.ContainsFunc(a.Keys, home.IsSecret)
}

// maySign reports whether the agent may use a login or a cloud's general credentials. A signature covers the URL.
func (a *Account) maySign(id string) bool {
	isCloud := id == Bedrock || id == Azure || id == Vertex
	return a.SignsItself || isCloud && !slices.ContainsFunc(a.Keys, home.IsSecret)
}

// expose gives the agent the credentials of an account that is not behind the gateway.
func (a *Account) expose(h *home.Home, id string) {
	// What is saved as Copilot's key is a login's token, which the agent trades at GitHub.
	if strings.HasPrefix(id, "github-copilot") {
		return
	}
	keys := a.Keys
	if !a.maySign(id) {
		keys = slices.Concat(keys, a.HeaderKeys.Keys())
	}
	switch {
	case a.NamesOwnURLs:
		h.Expose(id, "that server tells the agent its own URLs: sign in to it with a login instead", keys...)
	case a.SignsItself || slices.ContainsFunc(keys, home.IsLoginToken):
		h.Expose(id, BesideLogin, keys...)
	default:
		h.Expose(id, NoURL, keys...)
	}
}

// These are the usual reasons for which a key cannot stay behind the gateway.
const (
	NoURL       = "locum does not know that provider's URL: give it a base URL in the agent's settings"
	BesideLogin = "you also have a login for that provider: remove the one that you do not use"
)

// guard puts the account's keys behind the gateway for all its URLs.
func (a *Account) guard(h *home.Home, id string) (Moved, bool) {
	isBuiltIn := findBuiltIn(id).ids != ""
	baseURL := cmp.Or(a.BaseURL, a.UsualURL)
	addresses := slices.Clone(a.OtherURLs)
	if baseURL != "" || isBuiltIn || len(addresses) == 0 {
		addresses = append(addresses, baseURL)
	}
	// Once one URL is moved the key is withheld, so all must be movable.
	isNoURL := func(address string) bool {
		_, ok := hosts.OfURL(address)
		return !ok
	}
	if a.maySign(id) || a.NamesOwnURLs || slices.ContainsFunc(addresses, isNoURL) {
		return Moved{}, false
	}
	moved := map[string]string{}
	for _, address := range addresses {
		standIn, ok := h.GuardWith(address, a.HeaderKeys, a.Keys...)
		if !ok {
			return Moved{}, false
		}
		moved[address] = standIn
	}
	// Some agents ask the usual host for a list of models whatever the base URL, which a placeholder could not do.
	if usual, ok := hosts.OfURL(a.UsualURL); ok {
		h.Quiet(usual.Name)
	}
	return Moved{BaseURL: moved[baseURL], Others: moved}, true
}
