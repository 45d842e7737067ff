package codex

import "strings"

// MissesPrompt implements dryrun.PromptMisser. Codex looks for its prompt only after it has accepted its flags.
func (agent) MissesPrompt(stderr string) bool {
	return strings.Contains(stderr, "No prompt provided via stdin")
}
