package egress

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestEachProtocolGoesToItsOwnURL(t *testing.T) {
	const zen, bedrock = "opencode.ai/inference", "bedrock-runtime.eu-west-1.amazonaws.com"
	for path, want := range map[string]string{
		zen + "/openai/v1/responses":                zen + "/openai/v1/responses",
		zen + "/openai/v1/messages":                 zen + "/anthropic/v1/messages",
		zen + "/go/openai/v1/v1/messages?beta=true": zen + "/go/anthropic/v1/messages?beta=true",
		zen + "/openai/v1/models/m:stream?alt=sse":  zen + "/google/v1beta/models/m:stream?alt=sse",
		"ai-gateway.vercel.sh/v1/language-model":    "ai-gateway.vercel.sh/v3/ai/language-model",
		"own.openai.azure.com/openai/v1/messages":   "own.services.ai.azure.com/anthropic/v1/messages",
		bedrock + "/responses":                      "bedrock-mantle.eu-west-1.api.aws/openai/v1/responses",
		bedrock + "/inference-profiles?type=A":      "bedrock.eu-west-1.amazonaws.com/inference-profiles?type=A",
		bedrock + "/model/arn%3Aaws%2Fp/invoke":     bedrock + "/model/arn%3Aaws%2Fp/invoke",
		"own.test/" + bedrock + "/responses":        "own.test/" + bedrock + "/responses",
		"own.test/@other.test/v1":                   "own.test/@other.test/v1",
		"own.test%2F@other.test/v1":                 "own.test/v1",
		"[::1]:8080/v1/chat/completions":            "[::1]:8080/v1/chat/completions",
	} {
		request := httptest.NewRequest(http.MethodPost, "/"+path, nil)
		request.Header.Set(versionHeader, "3")
		if got, err := providerURL("https", request); err != nil || got.String() != "https://"+want {
			t.Errorf("%s goes to %v: %v", path, got, err)
		}
	}
}
