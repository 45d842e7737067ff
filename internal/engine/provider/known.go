package provider

import (
	"cmp"
	"os"
	"slices"
	"strings"
)

// The usual base URLs of the providers that have an agent of their own.
const (
	AnthropicURL = "https://api.anthropic.com"
	OpenAIURL    = "https://api.openai.com/v1"
	GeminiURL    = "https://generativelanguage.googleapis.com"
)

// The hosts that a subscription login uses.
const (
	AnthropicHosts = "api.anthropic.com"
	OpenAIHosts    = "api.openai.com chatgpt.com"
	GoogleHosts    = "generativelanguage.googleapis.com cloudcode-pa.googleapis.com oauth2.googleapis.com www.googleapis.com"
)

// RefreshHosts take refresh tokens that work only once. An agent that is lent a login must not reach them.
const RefreshHosts = "platform.claude.com console.anthropic.com auth.openai.com auth.x.ai auth.kimi.com"

// builtIn is a provider that Pi or OpenCode knows without being told. Its lists are separated by spaces.
type builtIn struct {
	// ids are the agents' names for it, and variables those that hold its key.
	ids, variables string
	// baseURL is empty if its models have several, so that no one setting moves them all. Then hosts names them.
	baseURL string
	hosts   string
}

var builtIns = []builtIn{
	{"anthropic", "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN", AnthropicURL, AnthropicHosts},
	{"openai openai-codex", "OPENAI_API_KEY", OpenAIURL, OpenAIHosts},
	{"google google-ai-ultra", "GEMINI_API_KEY GOOGLE_GENERATIVE_AI_API_KEY", GeminiURL + "/v1beta", GoogleHosts},
	{"ant-ling", "ANT_LING_API_KEY", "https://api.ant-ling.com/v1", ""},
	{"baseten", "BASETEN_API_KEY", "https://inference.baseten.co/v1", ""},
	{"cerebras", "CEREBRAS_API_KEY", "https://api.cerebras.ai/v1", ""},
	{"deepseek", "DEEPSEEK_API_KEY", "https://api.deepseek.com", ""},
	{"groq", "GROQ_API_KEY", "https://api.groq.com/openai/v1", ""},
	{"huggingface", "", "https://router.huggingface.co/v1", ""},
	{"meta", "META_API_KEY", "https://api.meta.ai/v1", ""},
	{"mistral", "MISTRAL_API_KEY", "https://api.mistral.ai", ""},
	{"nvidia", "NVIDIA_API_KEY", "https://integrate.api.nvidia.com/v1", ""},
	{"together togetherai", "TOGETHER_API_KEY", "https://api.together.ai/v1", "api.together.xyz"},
	{"xai", "XAI_API_KEY", "https://api.x.ai/v1", ""},
	{"fireworks fireworks-ai", "FIREWORKS_API_KEY", "", "api.fireworks.ai"},
	{"github-copilot", "COPILOT_GITHUB_TOKEN", "", "*.githubcopilot.com api.github.com"},
	{"kimi-coding kimi-for-coding", "KIMI_API_KEY", "", "api.kimi.com"},
	{"minimax minimax-cn", "MINIMAX_API_KEY MINIMAX_CN_API_KEY", "", "api.minimax.io api.minimaxi.com"},
	{"moonshotai moonshotai-cn", "MOONSHOT_API_KEY", "", "api.moonshot.ai api.moonshot.cn"},
	{"opencode opencode-go", "OPENCODE_API_KEY", "", "opencode.ai"},
	{"openrouter", "OPENROUTER_API_KEY", "", "openrouter.ai"},
	{"qwen-token-plan qwen-token-plan-cn", "QWEN_TOKEN_PLAN_API_KEY", "", "token-plan.maas.qwencloudapi.com token-plan.maas.qianwenaiapi.com"},
	{"radius", "RADIUS_API_KEY", "", "radius.pi.dev"},
	{"vercel vercel-ai-gateway", "AI_GATEWAY_API_KEY", "", "ai-gateway.vercel.sh"},
	{"xiaomi", "XIAOMI_API_KEY", "", "*.xiaomimimo.com"},
	{"zai zai-coding-cn zai-coding-plan", "ZAI_API_KEY ZAI_CODING_CN_API_KEY", "", "api.z.ai open.bigmodel.cn"},
}

// allHosts returns the hosts of a provider's models and of its login.
func (b builtIn) allHosts() []string {
	names := strings.Fields(b.hosts)
	if rest, ok := strings.CutPrefix(b.baseURL, "https://"); ok {
		name, _, _ := strings.Cut(rest, "/")
		names = append(names, name)
	}
	return names
}

func findBuiltIn(id string) builtIn {
	for _, b := range builtIns {
		if slices.Contains(strings.Fields(b.ids), id) {
			return b
		}
	}
	return builtIn{}
}

// WellKnownHosts are the hosts of the usual providers, for an agent of which nothing else is known.
// Such an agent is lent no login, and refreshes any that the user opens to it.
func WellKnownHosts() []string {
	names := strings.Fields(RefreshHosts)
	for _, b := range builtIns {
		names = append(names, b.allHosts()...)
	}
	// A forge takes uploads, so it is opened only for a user of its models.
	return slices.DeleteFunc(names, func(name string) bool { return name == "api.github.com" })
}

// CloudHosts returns the hosts at which the clouds serve models, in the regions and resources that the user's variables name.
// An agent's own settings may give such variables too, so getenv looks them up.
func CloudHosts(getenv func(string) string) []string {
	var names []string
	if region := getenv("AWS_REGION"); region != "" || getenv("AWS_BEARER_TOKEN_BEDROCK")+getenv("CLAUDE_CODE_USE_BEDROCK") != "" {
		ending := "." + cmp.Or(region, "us-east-1") + ".amazonaws.com"
		names = append(names, "bedrock-runtime"+ending, "bedrock"+ending, "sts"+ending)
	}
	region := cmp.Or(getenv("CLOUD_ML_REGION"), getenv("GOOGLE_CLOUD_LOCATION"))
	if region != "" {
		names = append(names, region+"-aiplatform.googleapis.com")
	}
	if region+getenv("GOOGLE_CLOUD_PROJECT")+getenv("GOOGLE_CLOUD_API_KEY")+getenv("GOOGLE_GENAI_USE_VERTEXAI") != "" {
		names = append(names, "aiplatform.googleapis.com", "oauth2.googleapis.com")
	}
	if resource := cmp.Or(getenv("AZURE_RESOURCE_NAME"), getenv("AZURE_OPENAI_RESOURCE_NAME"), getenv("ANTHROPIC_FOUNDRY_RESOURCE")); resource != "" {
		names = append(names, resource+".openai.azure.com", resource+".services.ai.azure.com")
	}
	return names
}

// keysInVariables returns the provider's keys that the user has exported.
func (b builtIn) keysInVariables() []string {
	var keys []string
	for name := range strings.FieldsSeq(b.variables) {
		if key := os.Getenv(name); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}
