package home

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/util/hosts"
	"github.com/locum/locum/internal/util/keyhelper"
	"github.com/locum/locum/internal/util/secret"
)

// shortestKey leaves out the words that local model servers take for a key, which would also match other text.
const shortestKey = 12

// Reach names well-known hosts that the agent needs.
func (h *Home) Reach(names ...string) { h.needs.Hosts = append(h.needs.Hosts, names...) }

// ReachServers names, by URL, servers that the user has configured the agent to use.
func (h *Home) ReachServers(addresses ...string) {
	h.needs.Servers = append(h.needs.Servers, addresses...)
}

// Quiet names hosts that the agent tries by itself, and works without.
func (h *Home) Quiet(names ...string) { h.needs.QuietHosts = append(h.needs.QuietHosts, names...) }

// Set gives the agent a variable, in place of any that the user has.
func (h *Home) Set(name, value string) {
	if h.needs.Set == nil {
		h.needs.Set = map[string]string{}
	}
	h.needs.Set[name] = value
}

// Getenv returns what Set gave a variable, or else the user's value.
func (h *Home) Getenv(name string) string { return cmp.Or(h.needs.Set[name], os.Getenv(name)) }

// Guard puts the keys for one base URL behind the gateway, and returns the URL that the agent must use in its place.
// Later copies, and the agent's variables, then hold placeholders. Empty keys are ignored.
// If ok is false, nothing has changed, and the agent has to reach the server itself.
func (h *Home) Guard(baseURL string, keys ...string) (moved string, ok bool) {
	return h.GuardWith(baseURL, nil, keys...)
}

// HeaderKeys are the credentials in the extra headers that the user has an agent send, by the header's name.
type HeaderKeys map[string][]string

// Add takes the credential in a header's value, if the header's name says that it holds one. It returns that, or nothing.
func (all HeaderKeys) Add(name, value string) string {
	// The credential may follow a word such as "Bearer".
	key := value[strings.LastIndex(value, " ")+1:]
	if !secret.IsName("_"+strings.ReplaceAll(name, "-", "_")) || !isAPIKey(key) {
		return ""
	}
	all[name] = append(all[name], key)
	return key
}

// Keys returns the credentials without their headers.
func (all HeaderKeys) Keys() []string { return slices.Concat(slices.Collect(maps.Values(all))...) }

// GuardWith is Guard for an agent that also sends credentials in extra headers.
func (h *Home) GuardWith(baseURL string, headers HeaderKeys, keys ...string) (moved string, ok bool) {
	_, isURL := hosts.OfURL(baseURL)
	hasKey := slices.ContainsFunc(keys, IsSecret) || len(headers) > 0
	if h.gateway == nil || !isURL || !hasKey || slices.ContainsFunc(keys, IsLoginToken) {
		return "", false
	}
	move := func(key string, header ...string) {
		address, err := h.gateway.Move(baseURL, key, header...)
		h.Fail(err)
		h.Withhold(key)
		moved = address
	}
	for _, key := range keys {
		if IsSecret(key) {
			move(key)
		} else if key != "" {
			// The agent may prefer this dummy word to the key beside it.
			h.Fail(h.gateway.Admit(baseURL, key))
		}
	}
	for name, inHeader := range headers {
		for _, key := range inHeader {
			move(key, name)
		}
	}
	h.guards = true
	return moved, true
}

// AnyKey reports whether any of the keys is set. An agent without one may sign in a way that must not pass the gateway.
func AnyKey(keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return key != "" })
}

// Helper returns a name that Guard, Withhold and Placeholder take in place of the key which c prints.
// It is empty if there is no gateway. The command must come from the user's own settings, and never from a project's.
func (h *Home) Helper(c keyhelper.Command) string {
	if h.gateway == nil {
		return ""
	}
	name := h.gateway.Helper(c)
	h.helpers = append(h.helpers, name)
	return name
}

// Expose gives the agent credentials as they are, even if they were withheld for another provider's sake.
// The API keys among them need the user's consent. A helper needs none, since it then runs inside, with what the run has.
func (h *Home) Expose(provider, reason string, credentials ...string) {
	for _, key := range credentials {
		delete(h.placeholders, key)
		if isAPIKey(key) && !slices.Contains(h.helpers, key) {
			h.needs.Exposed = append(h.needs.Exposed, engine.ExposedKey{Provider: provider, Key: key, Reason: reason})
		}
	}
}

// Undecided notes that credentials were held back, because only the agent can tell which provider it will use.
func (h *Home) Undecided() { h.needs.Undecided = true }

// IsSecret reports whether a key is more than the dummy word of a local model server.
func IsSecret(key string) bool { return len(key) >= shortestKey }

// Guards reports whether any key has been put behind the gateway.
func (h *Home) Guards() bool { return h.guards }

// IsLoginToken knows those of Anthropic's subscriptions, which agents tell from keys by their text.
func IsLoginToken(key string) bool { return strings.HasPrefix(key, "sk-ant-oat") }

func isAPIKey(key string) bool { return IsSecret(key) && !IsLoginToken(key) }

// Withhold gives the agent placeholders for keys. Unless Guard names them too, these open nothing.
func (h *Home) Withhold(keys ...string) {
	for _, key := range keys {
		if h.gateway != nil && IsSecret(key) {
			h.placeholders[key] = h.gateway.Placeholder(key)
		}
	}
}

// Placeholder returns what the agent gets in place of a key, if that has been withheld.
func (h *Home) Placeholder(key string) (placeholder string, ok bool) {
	placeholder, ok = h.placeholders[key]
	return placeholder, ok
}

// IsSpare is engine.Needs.IsSpare for what is known by now.
func (h *Home) IsSpare(name, value string) bool { return h.needs.IsSpare(name, value) }

// Conceal puts placeholders in place of the keys that have been withheld so far.
func (h *Home) Conceal(content string) string {
	var pairs []string
	// The longest key comes first, since it may contain a shorter one.
	for _, key := range slices.SortedFunc(maps.Keys(h.placeholders), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, key, h.placeholders[key])
	}
	return strings.NewReplacer(pairs...).Replace(content)
}
