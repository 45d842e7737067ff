package codex

import "github.com/locum/locum/internal/engine/home"

// CheckAuth fails when the provider that Codex is set to use needs a credential, and the user has none.
func (agent) CheckAuth() error {
	if readAccount(home.Real("CODEX_HOME", ".codex")).canSignIn() {
		return nil
	}
	return failures.NoCredentials()
}

func (a account) canSignIn() bool {
	chosen := a.config.Providers[a.config.Provider]
	switch {
	case chosen.KeyVariable != "":
		return home.AnyKey(a.variable(chosen.KeyVariable))
	case chosen.Key != "":
		return true
	case a.usesOpenAIAuth():
		// Codex does not take OPENAI_API_KEY from the environment, unless a provider names it.
		return a.mayUseLogin() || a.auth.Key != "" || home.AnyKey(a.variable("CODEX_API_KEY"))
	default:
		// A local model server needs no credential.
		return true
	}
}
