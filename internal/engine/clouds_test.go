package engine_test

import (
	"testing"

	"github.com/locum/locum/internal/engine/acp"
	"github.com/locum/locum/internal/engine/claude"
	"github.com/locum/locum/internal/engine/codex"
	"github.com/locum/locum/internal/engine/pi"
)

func TestWhereACloudsKeyMayGo(t *testing.T) {
	const (
		bedrock  = "https://bedrock-runtime.eu-west-1.amazonaws.com"
		mantle   = "https://bedrock-mantle.eu-west-1.api.aws"
		azure    = "https://own.openai.azure.com/openai/v1"
		vertex   = "https://aiplatform.googleapis.com"
		settings = ".config/opencode/opencode.json"
	)
	inIreland := has{"AWS_BEARER_TOKEN_BEDROCK": "<key>", "AWS_REGION": "eu-west-1"}
	for name, c := range map[string]keyCase{
		"claude on Bedrock": {engine: claude.New(), has: inIreland, keyGoesTo: bedrock + " " + mantle + "/anthropic"},
		"claude on Foundry": {engine: claude.New(), keyGoesTo: "https://own.services.ai.azure.com/anthropic", has: has{
			".claude/settings.json": `{"env":{"CLAUDE_CODE_USE_FOUNDRY":1,"ANTHROPIC_FOUNDRY_RESOURCE":"own","ANTHROPIC_FOUNDRY_API_KEY":"<key>"}}`,
		}},
		"claude with an idle key for Foundry": {engine: claude.New(), has: has{"ANTHROPIC_FOUNDRY_API_KEY": "<key>"}},
		"claude behind a company's gateway": {engine: claude.New(), keyGoesTo: "https://own.test https://api.anthropic.com", has: has{
			"CLAUDE_CODE_SKIP_VERTEX_AUTH": "true", "ANTHROPIC_VERTEX_BASE_URL": "https://own.test", "ANTHROPIC_AUTH_TOKEN": "<key>",
		}},
		"codex on Bedrock": {engine: codex.New(), keyGoesTo: mantle + "/openai/v1", has: has{
			".codex/config.toml": "model_provider='amazon-bedrock'", "AWS_BEARER_TOKEN_BEDROCK": "<key>", "AWS_DEFAULT_REGION": "eu-west-1",
		}},
		"codex with a saved key for Bedrock": {engine: codex.New(), keyGoesTo: mantle + "/openai/v1", has: has{
			".codex/config.toml": "model_provider='amazon-bedrock'", ".codex/auth.json": `{"bedrock_api_key":{"api_key":"<key>","region":"eu-west-1"}}`,
		}},
		"codex with an idle key for Azure": {engine: codex.New(), has: has{"AZURE_OPENAI_API_KEY": "<key>"}},
		"gemini on Vertex AI":              {engine: acp.Gemini(), has: has{"GOOGLE_GENAI_USE_VERTEXAI": "true", "GOOGLE_API_KEY": "<key>"}, keyGoesTo: vertex},

		"pi on Bedrock":   {engine: pi.New(), has: inIreland, keyGoesTo: bedrock},
		"pi on Vertex AI": {engine: pi.New(), has: has{"GOOGLE_CLOUD_API_KEY": "<key>"}, keyGoesTo: vertex},
		"pi on Vertex AI without a key": {engine: pi.New(), reaches: "aiplatform.googleapis.com",
			has: has{".pi/agent/auth.json": `{"google-vertex":{"type":"api_key","key":"gcp-vertex-credentials"}}`, "GOOGLE_CLOUD_PROJECT": "p"}},
		"pi on Azure": {engine: pi.New(), has: has{"AZURE_OPENAI_API_KEY": "<key>", "AZURE_OPENAI_RESOURCE_NAME": "own"}, keyGoesTo: azure},
		"pi with a saved URL for Azure": {engine: pi.New(), keyGoesTo: azure, has: has{
			".pi/agent/auth.json": `{"azure":{"type":"api_key","key":"<key>","env":{"AZURE_OPENAI_BASE_URL":"https://own.openai.azure.com/"}}}`,
		}},
		"pi with Radius":                  {engine: pi.New(), has: has{"RADIUS_API_KEY": "<key>"}, keyGoesTo: "https://radius.pi.dev/v1"},
		"pi with an idle key for Foundry": {engine: pi.New(), has: has{"ANTHROPIC_FOUNDRY_API_KEY": "<key>"}},

		"opencode on Bedrock":             {engine: acp.OpenCode(), has: inIreland, keyGoesTo: bedrock},
		"opencode with Bedrock's gpt-oss": {engine: acp.OpenCode(), has: inIreland, model: "amazon-bedrock/openai.gpt-oss-20b", keyGoesTo: mantle + "/v1"},
		"opencode with a region in its settings": {engine: acp.OpenCode(), keyGoesTo: bedrock,
			has: has{"AWS_BEARER_TOKEN_BEDROCK": "<key>", settings: `{"provider":{"amazon-bedrock":{"options":{"region":"eu-west-1"}}}}`}},
		"opencode with an endpoint for Bedrock": {engine: acp.OpenCode(), keyGoesTo: "https://own.test",
			has: has{"AWS_BEARER_TOKEN_BEDROCK": "<key>", settings: `{"provider":{"amazon-bedrock":{"options":{"endpoint":"https://own.test"}}}}`}},
		"opencode with a saved key for Azure": {engine: acp.OpenCode(), keyGoesTo: azure,
			has: has{".local/share/opencode/auth.json": `{"azure":{"type":"api","key":"<key>","metadata":{"resourceName":"own"}}}`}},
		"opencode with a URL for Azure": {engine: acp.OpenCode(), keyGoesTo: azure,
			has: has{"AZURE_API_KEY": "<key>", settings: `{"provider":{"azure":{"options":{"baseURL":"https://own.openai.azure.com/openai"}}}}`}},
		"opencode with Azure's deployments": {engine: acp.OpenCode(), keyGoesTo: "https://own.openai.azure.com/openai",
			has: has{"AZURE_API_KEY": "<key>", settings: `{"provider":{"azure":{"options":{"resourceName":"own","useDeploymentBasedUrls":true}}}}`}},
		"opencode with Vercel": {engine: acp.OpenCode(), has: has{"AI_GATEWAY_API_KEY": "<key>"}, keyGoesTo: "https://ai-gateway.vercel.sh/v1"},
		"opencode with Zen": {engine: acp.OpenCode(), has: has{"OPENCODE_API_KEY": "<key>"},
			keyGoesTo: "https://opencode.ai/inference/openai/v1 https://opencode.ai/inference/go/openai/v1"},
	} {
		t.Run(name, c.check)
	}
}
