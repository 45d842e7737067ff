package provider

import (
	"os"
	"slices"
	"strings"

	"github.com/locum/locum/internal/engine/home"
)

// otherKeyVariables come with a vendor's other variables, and open no provider that is built into Pi or OpenCode.
const otherKeyVariables = "ANTHROPIC_FOUNDRY_API_KEY ANTHROPIC_FOUNDRY_AUTH_TOKEN ANTHROPIC_AWS_API_KEY ANTHROPIC_OAUTH_TOKEN"

// AnyInEnvironment reports whether the user's variables hold a key for a built-in provider.
func AnyInEnvironment() bool {
	return slices.ContainsFunc(builtIns, func(b builtIn) bool { return len(b.keysInVariables()) > 0 })
}

// emptyIdleVariables empties each of the providers' variables whose key is not among those that are needed.
func emptyIdleVariables(h *home.Home, needed []string) {
	names := strings.Fields(otherKeyVariables)
	for _, b := range builtIns {
		names = append(names, strings.Fields(b.variables)...)
	}
	for _, name := range names {
		if key := os.Getenv(name); key != "" && !slices.Contains(needed, key) {
			h.Set(name, "")
		}
	}
}
