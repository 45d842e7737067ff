package pi

import (
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/engine/provider"
)

// CheckAuth fails when Pi has no login, no provider of the user's own, and no provider's key in the environment.
func (agent) CheckAuth() error {
	accounts := readAccounts(home.Real("PI_CODING_AGENT_DIR", ".pi/agent"))
	if len(accounts) > 0 || provider.AnyInEnvironment() {
		return nil
	}
	return failures.NoCredentials()
}
