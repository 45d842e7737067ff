// Package secret is the one place that says what counts as a credential.
package secret

import (
	"slices"
	"strings"
)

// modelVendors are the starts of the variables that hold a model provider's keys and settings.
var modelVendors = []string{
	"ANTHROPIC_", "CLAUDE_", "OPENAI_", "AZURE_OPENAI_", "CODEX_", "GEMINI_", "OPENROUTER_", "AWS_BEARER_TOKEN_BEDROCK",
}

// OpensModel reports whether a variable of this name may give access to a model.
func OpensModel(name string) bool {
	if strings.HasSuffix(name, "_API_KEY") {
		return true
	}
	return slices.ContainsFunc(modelVendors, func(vendor string) bool { return strings.HasPrefix(name, vendor) })
}
