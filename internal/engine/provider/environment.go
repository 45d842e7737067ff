package provider

import (
	"os"
	"slices"
)

// AnyInEnvironment reports whether the user's variables hold a key for a built-in provider, or for a cloud's models.
func AnyInEnvironment() bool {
	hasKey := func(b builtIn) bool { return len(b.keysInVariables()) > 0 }
	cloudKeys := os.Getenv("AWS_BEARER_TOKEN_BEDROCK") + os.Getenv("AZURE_OPENAI_API_KEY") + os.Getenv("GOOGLE_CLOUD_API_KEY")
	return slices.ContainsFunc(builtIns, hasKey) || cloudKeys != ""
}
