package logins

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

const cloudKey = "dummy-key-for-the-cloud"

// keyedRequests is a provider that notes the URLs of the requests which bear cloudKey.
// It answers each with an error, since the scripted model does not speak every cloud's protocol.
type keyedRequests struct {
	mu   sync.Mutex
	urls []string
}

func (k *keyedRequests) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	keys := r.Header.Get("Authorization") + r.Header.Get("X-Api-Key") + r.Header.Get("X-Goog-Api-Key") + r.Header.Get("Api-Key")
	k.mu.Lock()
	defer k.mu.Unlock()
	if strings.Contains(keys, cloudKey) {
		k.urls = append(k.urls, r.Host+r.URL.Path)
	}
	answer(w, http.StatusBadRequest, object{"error": object{"message": "There is no model here."}})
}

func (k *keyedRequests) all() []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.urls)
}

// Each URL is the one that the agent asks for when it is started without locum.
// That the agent is given no key in these cases is tested with the engines.
func TestACloudsKeyArrivesWhereTheAgentWouldSendIt(t *testing.T) {
	t.Parallel()
	type env = map[string]string
	const bedrock = "bedrock-runtime.eu-west-1.amazonaws.com/model/"
	for name, c := range map[string]struct {
		model, keyVariable string
		env                env
		want               string
	}{
		"claude on Bedrock": {"m", "AWS_BEARER_TOKEN_BEDROCK", env{"CLAUDE_CODE_USE_BEDROCK": "1"}, bedrock + "m/invoke-with-response-stream"},
		"claude on Foundry": {"m", "ANTHROPIC_FOUNDRY_API_KEY", env{"CLAUDE_CODE_USE_FOUNDRY": "1", "ANTHROPIC_FOUNDRY_RESOURCE": "own"},
			"own.services.ai.azure.com/anthropic/v1/messages"},
		"codex on Bedrock": {"m", "AWS_BEARER_TOKEN_BEDROCK", nil, "bedrock-mantle.eu-west-1.api.aws/openai/v1/responses"},
		"gemini on Vertex": {"m", "GOOGLE_API_KEY", env{"GOOGLE_GENAI_USE_VERTEXAI": "true"},
			"aiplatform.googleapis.com/v1beta1/publishers/google/models/m:streamGenerateContent"},
		"pi on Bedrock": {"amazon-bedrock/zai.glm-5", "AWS_BEARER_TOKEN_BEDROCK", nil, bedrock + "zai.glm-5/converse-stream"},
		"pi on Azure": {"azure/gpt-6.2-sol", "AZURE_OPENAI_API_KEY", env{"AZURE_OPENAI_RESOURCE_NAME": "own"},
			"own.openai.azure.com/openai/v1/responses"},
		"pi on Zen":          {"opencode/qwen3.8-flash", "OPENCODE_API_KEY", nil, "opencode.ai/inference/anthropic/v1/messages"},
		"pi on Radius":       {"radius/recursive/flint", "RADIUS_API_KEY", nil, "radius.pi.dev/v1/messages"},
		"opencode on Vercel": {"vercel/openai/gpt-5", "AI_GATEWAY_API_KEY", nil, "ai-gateway.vercel.sh/v3/ai/language-model"},
		"opencode2 on Zen": {"opencode/gemini-3-flash", "OPENCODE_API_KEY", nil,
			"opencode.ai/inference/google/v1beta/models/gemini-3-flash:streamGenerateContent"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{Files: map[string]string{"a.txt": "a\n"}})
			provider := &keyedRequests{}
			serveAsProviders(w, provider)
			host := strings.Fields(name)[0]
			engine := strings.TrimSuffix(host, "2")
			w.UseAs(engine, host)
			w.Write(w.Home+"/.codex/config.toml", `model_provider = "amazon-bedrock"`)
			maps.Copy(w.Env, env{c.keyVariable: cloudKey, "AWS_REGION": "eu-west-1", "OPENCODE_DISABLE_MODELS_FETCH": "1"})
			maps.Copy(w.Env, c.env)

			r := w.Result("run", "--engine", engine, "--model", c.model, "begin")
			if got := provider.all(); !slices.Contains(got, c.want) || len(r.DeniedHosts) > 0 {
				t.Errorf("the key went to %q, and the agent was refused %q", got, r.DeniedHosts)
			}
		})
	}
}
