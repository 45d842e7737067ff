package pi

import (
	"os"

	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/engine/provider"
)

// CheckAuth fails when Pi has no login, no provider of the user's own, and no provider's key in the environment.
func (agent) CheckAuth() error {
	files := readUserFiles(home.Real("PI_CODING_AGENT_DIR", ".pi/agent"))
	if len(files.auth)+len(files.models.Providers) > 0 || os.Getenv("ANTHROPIC_OAUTH_TOKEN") != "" || provider.AnyInEnvironment() {
		return nil
	}
	return failures.NoCredentials()
}
