package home

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"
)

// Pi and OpenCode keep a table of accounts, with a login or an API key for each provider.

// expiryMargin is how long before its expiry Pi refuses to use a token.
const expiryMargin = 5 * time.Minute

// Expiries say, by provider, when the access tokens of a table's logins expire, in Unix milliseconds. Zero means never.
type Expiries map[string]int64

// ReadExpiries returns those of the logins in a JSON table that only the user's own copy may refresh.
func ReadExpiries(table string) Expiries {
	var accounts map[string]struct {
		Type    string
		Expires float64
	}
	Peek(table, &accounts)
	expiries := Expiries{}
	for id, account := range accounts {
		if IsSpendable(id, account.Type) {
			expiries[id] = int64(account.Expires)
		}
	}
	return expiries
}

// Without leaves out the logins of providers that a run is not lent.
func (e Expiries) Without(providers []string) Expiries {
	maps.DeleteFunc(e, func(id string, _ int64) bool { return slices.Contains(providers, id) })
	return e
}

// Due returns the sorted providers whose logins need a refresh.
func (e Expiries) Due() []string {
	var due []string
	for id, expiry := range e {
		if expiry > 0 && time.Until(time.UnixMilli(expiry)) <= expiryMargin {
			due = append(due, id)
		}
	}
	slices.Sort(due)
	return due
}

// IsSpendable reports whether an account's refresh token may work only once.
// Copilot's entry holds a lasting GitHub token in that place, which its requests need.
func IsSpendable(provider, kind string) bool {
	return kind == "oauth" && !strings.HasPrefix(provider, "github-copilot")
}

// WithoutRefreshTokens is the edit that makes a table of accounts useless for refreshing its logins.
func WithoutRefreshTokens(content string) (string, error) {
	accounts, err := parse(content)
	if err != nil {
		return "", err
	}
	for id, value := range accounts {
		account, _ := value.(Object)
		kind, _ := account["type"].(string)
		if IsSpendable(id, kind) {
			account["refresh"] = "withheld-by-locum"
		}
	}
	edited, err := json.Marshal(accounts)
	return string(edited), err
}
