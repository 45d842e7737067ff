package install

import (
	"slices"
	"strings"

	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/sandbox"
)

// usualVariables may be set only later, so they are passed on whether or not they are set now.
const usualVariables = `
	LOCUM_HOME LOCUM_ENGINE LOCUM_MODEL LOCUM_EFFORT LOCUM_TIMEOUT LOCUM_SILENCE LOCUM_CHECK LOCUM_SANDBOX
	LOCUM_MAX_RUNS LOCUM_DISK_LIMIT LOCUM_AGY_AUTH LOCUM_GODOT LOCUM_INSIDE
	XDG_CONFIG_HOME XDG_STATE_HOME XDG_CACHE_HOME XDG_DATA_HOME
	HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy SSL_CERT_FILE NODE_EXTRA_CA_CERTS
	GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_GEMINI_BASE_URL GOOGLE_APPLICATION_CREDENTIALS GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_LOCATION
	ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CONFIG_DIR
	OPENAI_API_KEY OPENAI_BASE_URL CODEX_API_KEY CODEX_HOME OPENROUTER_API_KEY GEMINI_CLI_HOME PI_CODING_AGENT_DIR`

// agentVariables are passed on if they are set now. A final * matches any ending.
const agentVariables = "GEMINI_* GOOGLE_* OPENCODE_* CLAUDE_CODE_USE_* PI_OFFLINE"

// variables names what a host must pass to the server, for runs to go as they would from a shell.
func (j *Job) variables() []string {
	patterns := slices.Concat(strings.Fields(agentVariables), drive.ProviderEnv(), j.Settings.Env, j.Settings.CheckEnv)
	for _, e := range j.Settings.Engines {
		patterns = append(patterns, e.Env...)
	}
	literal := slices.DeleteFunc(slices.Clone(patterns), func(p string) bool { return strings.Contains(p, "*") })
	names := slices.Concat(strings.Fields(usualVariables), literal, sandbox.Inherited(patterns))
	slices.Sort(names)
	return slices.Compact(names)
}
