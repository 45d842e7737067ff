package engine

import (
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/secret"
	"github.com/locum/locum/internal/util/text"
)

// signInVariable matches the variables from which an agent signs in by itself: with a login's token, a client
// certificate, a workload's identity or a cloud's general credentials.
var signInVariable = text.Pattern(`^(ANTHROPIC_(API_KEY|AUTH_TOKEN)$|CLAUDE_CODE_|AWS_|AZURE_CLIENT_|GOOGLE_(APPLICATION|CLOUD_ACCESS)_)|_IDENTITY_TOKEN`)

// IsSpare reports whether a variable holds a credential that the agent does not need in order to reach its model,
// such as the key of a second account, or a token for an MCP server. A run does not get those.
func (n Needs) IsSpare(name, value string) bool {
	if !secret.IsName(name) || !secret.IsVariable(name, value) || strings.Contains(value, "://") {
		return false
	}
	isConcealed := n.Conceal != nil && n.Conceal(value) != value
	isExposed := slices.ContainsFunc(n.Exposed, func(e ExposedKey) bool { return e.Key == value })
	return !isConcealed && !isExposed && !slices.Contains(n.Env, name) && !signInVariable().MatchString(name)
}
