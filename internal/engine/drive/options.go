package drive

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/locum/locum/internal/engine"
)

// Locate returns the absolute path of o.Program, or else of name. The remedy says how to install it.
func Locate(o engine.Options, name, remedy string) (string, error) {
	program := cmp.Or(o.Program, name)
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("%s is not installed, or cannot be run: %s", program, remedy)
	}
	return filepath.Abs(path)
}

// Choices says which options an engine takes.
type Choices struct {
	// Efforts lists the levels. Nil means that there are none, unless AnyEffort is set.
	Efforts   []string
	AnyEffort bool
	Agents    bool
}

// Check refuses an option that the named engine does not take, and any value that could be read as a flag.
func (c Choices) Check(name string, o engine.Options) error {
	for _, option := range [][2]string{{"model", o.Model}, {"effort", o.Effort}, {"agent", o.Agent}, {"conversation", o.Conversation}} {
		if value := option[1]; strings.HasPrefix(value, "-") || strings.ContainsFunc(value, unicode.IsControl) {
			return fmt.Errorf("%q is not a valid %s: it begins like a flag, or holds a control character", value, option[0])
		}
	}
	switch {
	case o.Agent != "" && !c.Agents:
		return fmt.Errorf("the %s engine has no named agents; leave out --agent", name)
	case o.Effort == "" || c.AnyEffort || slices.Contains(c.Efforts, o.Effort):
		return nil
	case c.Efforts == nil:
		return fmt.Errorf("the %s engine has no effort levels; leave out --effort", name)
	default:
		return fmt.Errorf("the %s engine has no effort %q; choose one of %s", name, o.Effort, strings.Join(c.Efforts, ", "))
	}
}

// Flag returns a flag and its value, or nothing when the value is empty.
func Flag(name, value string) []string {
	if value == "" {
		return nil
	}
	return []string{name, value}
}

// Plain keeps an agent from reading the start of a prompt as one of its slash commands.
func Plain(prompt string) string {
	if strings.HasPrefix(strings.TrimSpace(prompt), "/") {
		return "Task:\n" + prompt
	}
	return prompt
}

// ProviderEnv names the model providers' variables, for agents that can use any of them.
// General cloud credentials are not among them: the user passes those by name.
func ProviderEnv() []string {
	return strings.Fields(`ANTHROPIC_* OPENAI_* AZURE_OPENAI_* AZURE_RESOURCE_NAME AZURE_API_KEY GEMINI_API_KEY
		GOOGLE_GENERATIVE_AI_API_KEY GOOGLE_CLOUD_API_KEY GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_LOCATION
		AWS_BEARER_TOKEN_BEDROCK AWS_REGION AWS_DEFAULT_REGION AI_GATEWAY_API_KEY ANT_LING_API_KEY BASETEN_API_KEY CEREBRAS_API_KEY
		COPILOT_GITHUB_TOKEN DEEPSEEK_API_KEY FIREWORKS_API_KEY GROQ_API_KEY KIMI_API_KEY META_API_KEY MINIMAX_*
		MISTRAL_API_KEY MOONSHOT_API_KEY NVIDIA_API_KEY OPENCODE_API_KEY OPENROUTER_API_KEY QWEN_TOKEN_PLAN_*
		RADIUS_API_KEY TOGETHER_API_KEY XAI_API_KEY XIAOMI_* ZAI_*`)
}
