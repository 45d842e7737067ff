package provider

import (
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
	// baseURL is Pi's. It is empty if it depends on the user's account. Where a provider has one for each protocol,
	// it is that for OpenAI's, and the gateway knows the others.
	baseURL string
	hosts   string
}

const (
	qwenURL      = "https://token-plan.maas.qwencloudapi.com/compatible-mode/v1"
	qwenChinaURL = "https://token-plan.maas.qianwenaiapi.com/compatible-mode/v1"
)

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
	{"fireworks fireworks-ai", "FIREWORKS_API_KEY", "https://api.fireworks.ai/inference/v1", ""},
	{"kimi-coding kimi-for-coding", "KIMI_API_KEY", "https://api.kimi.com/coding/v1", ""},
	{"minimax", "MINIMAX_API_KEY", "https://api.minimax.io/anthropic", ""},
	{"minimax-cn", "MINIMAX_CN_API_KEY", "https://api.minimaxi.com/anthropic", ""},
	{"moonshotai", "MOONSHOT_API_KEY", "https://api.moonshot.ai/v1", ""},
	{"moonshotai-cn", "MOONSHOT_API_KEY", "https://api.moonshot.cn/v1", ""},
	{"openrouter", "OPENROUTER_API_KEY", "https://openrouter.ai/api/v1", ""},
	{"qwen-token-plan", "QWEN_TOKEN_PLAN_TEAM_API_KEY QWEN_TOKEN_PLAN_API_KEY", qwenURL, ""},
	{"qwen-token-plan-individual", "QWEN_TOKEN_PLAN_INDIVIDUAL_API_KEY QWEN_TOKEN_PLAN_API_KEY", qwenURL, ""},
	{"qwen-token-plan-cn", "QWEN_TOKEN_PLAN_TEAM_CN_API_KEY QWEN_TOKEN_PLAN_CN_API_KEY", qwenChinaURL, ""},
	{"qwen-token-plan-individual-cn", "QWEN_TOKEN_PLAN_INDIVIDUAL_CN_API_KEY QWEN_TOKEN_PLAN_CN_API_KEY", qwenChinaURL, ""},
	{"vercel-ai-gateway vercel", "AI_GATEWAY_API_KEY", "https://ai-gateway.vercel.sh", ""},
	{"xiaomi", "XIAOMI_API_KEY", "https://api.xiaomimimo.com/v1", ""},
	{"xiaomi-token-plan-ams", "XIAOMI_TOKEN_PLAN_AMS_API_KEY", "https://token-plan-ams.xiaomimimo.com/v1", ""},
	{"xiaomi-token-plan-cn", "XIAOMI_TOKEN_PLAN_CN_API_KEY", "https://token-plan-cn.xiaomimimo.com/v1", ""},
	{"xiaomi-token-plan-sgp", "XIAOMI_TOKEN_PLAN_SGP_API_KEY", "https://token-plan-sgp.xiaomimimo.com/v1", ""},
	{"zai", "ZAI_API_KEY", "https://api.z.ai/api/coding/paas/v4", ""},
	{"zai-coding-cn", "ZAI_CODING_CN_API_KEY", "https://open.bigmodel.cn/api/coding/paas/v4", ""},
	{"zai-coding-plan", "", "https://api.z.ai/api/coding/paas/v4", ""},
	{"github-copilot", "COPILOT_GITHUB_TOKEN", "", "*.githubcopilot.com api.github.com"},
	{"opencode", "OPENCODE_API_KEY", "https://opencode.ai/inference/openai/v1", ""},
	{"opencode-go", "OPENCODE_API_KEY", "https://opencode.ai/inference/go/openai/v1", ""},
	{"radius", "RADIUS_API_KEY", "https://radius.pi.dev/v1", ""},
	{Bedrock, BedrockKeyVariable, "", ""},
	{Azure, "AZURE_OPENAI_API_KEY AZURE_API_KEY", "", ""},
	{Vertex, "GOOGLE_CLOUD_API_KEY", "", ""},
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
