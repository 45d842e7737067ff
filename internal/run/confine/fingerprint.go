package confine

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/locum/locum/internal/sandbox"
)

// CheckFingerprint digests the commands, and all beside the workspace that can change their outcome as checks:
// the confinement and its exceptions, the variables that they get, locum's own build, and the installed tools.
// It starts no process.
func (s Site) CheckFingerprint(commands []string) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q\n", s.Project.Root, commands)
	sandbox.Describe(sum, s.Enforcer, s.ForCheck(Workspace{}), commands)
	return hex.EncodeToString(sum.Sum(nil))
}
