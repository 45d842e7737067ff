// Package secret is the one place that says what counts as a credential, and that takes credentials out of text.
package secret

import (
	"slices"
	"strings"
)

// modelVendors are the starts of the variables that hold a model provider's keys and settings.
var modelVendors = []string{
	"ANTHROPIC_", "CLAUDE_", "OPENAI_", "AZURE_OPENAI_", "CODEX_", "GEMINI_", "OPENROUTER_", "AWS_BEARER_TOKEN_BEDROCK",
}

// shortestKey leaves out placeholders, such as the word that a local model server takes for a key.
const shortestKey = 16

// OpensModel reports whether a variable of this name may give access to a model.
func OpensModel(name string) bool {
	if strings.HasSuffix(name, "_API_KEY") {
		return true
	}
	return slices.ContainsFunc(modelVendors, func(vendor string) bool { return strings.HasPrefix(name, vendor) })
}

// IsName reports whether a variable's name alone is reason to withhold it from a process.
func IsName(name string) bool {
	// An author is no authorization.
	name = strings.ReplaceAll(strings.ToLower(name)+"_", "_author_", "_")
	return namesCredential(name) || mentions(name, "_auth", "_key", "apikey", "_otp")
}

// IsVariable reports whether a variable's name and value both look like those of a credential.
// Such a value is long and has no space or line end, so it can be replaced wherever it appears.
func IsVariable(name, value string) bool {
	if len(value) < shortestKey || strings.ContainsAny(value, " \n") {
		return false
	}
	isPath := value[0] == '/'
	return !isPath && worthMasking(name)
}

// IsEnvFile reports whether a file of this name usually holds a project's credentials.
func IsEnvFile(name string) bool {
	return name == ".env" || strings.HasPrefix(name, ".env.")
}

// namesCredential reports whether a name has a word that can only mean a credential.
func namesCredential(name string) bool {
	return mentions(name, "token", "secret", "password", "passwd", "passphrase", "credential")
}

// worthMasking takes "key" even inside a word, because masking a harmless value breaks nothing.
func worthMasking(name string) bool {
	return namesCredential(name) || mentions(name, "key", "passw")
}

// mentions reports whether text, in any letter case, contains one of the lower-case words.
func mentions(text string, words ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
