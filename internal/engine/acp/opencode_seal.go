package acp

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/engine/provider"
)

// sealOpenCode puts the API keys of OpenCode's providers behind the gateway. It returns the edits that move them there,
// and the providers whose other credentials the run will not use.
func sealOpenCode(h *home.Home, o engine.Options, saved []savedCredential) (moves []home.Edit, leftOut []string) {
	// These serve its list of models, and the models that need no account.
	h.Reach("opencode.ai", "models.opencode.ai", "models.dev")
	u := readOpenCodeUser(saved)
	for _, account := range u.accounts {
		// A login that outranks the variables outranks the keys in the settings too.
		if account.IgnoresVariables {
			h.Withhold(account.Keys...)
			account.Keys = nil
		}
	}
	u.accounts.AddBuiltIns(asOpenCodeKnowsIt)
	model := cmp.Or(o.Uses, o.Model, u.model)
	u.locateBedrock(model)
	u.locateAzure()

	use := provider.Use{All: o.AllProviders, Main: providerOf(model)}
	if model == "" {
		use.Main = u.accounts.Only()
	}
	if o.Model == "" && u.accounts[use.Main] == nil {
		// A conversation whose provider has gone goes on with the default model.
		use.Others = append(use.Others, providerOf(u.model))
	}
	for _, other := range u.otherModels {
		use.Others = append(use.Others, providerOf(other))
	}
	sealed := u.accounts.Seal(h, use)
	for id, moved := range sealed.Moved {
		moves = append(moves, withOption(id, "baseURL", moved.BaseURL))
		if u.clouds[id].Endpoint != "" {
			moves = append(moves, withOption(id, "endpoint", moved.BaseURL))
		}
	}
	return moves, sealed.LeftOut
}

// providerOf takes a model as OpenCode always names it, as PROVIDER/MODEL.
func providerOf(model string) string {
	id, _, _ := strings.Cut(model, "/")
	return id
}

// apartOnBedrock are the models whose URL the gateway cannot tell from the protocol.
var apartOnBedrock = []string{provider.Bedrock + "/openai.gpt-oss-120b", provider.Bedrock + "/openai.gpt-oss-20b"}

// locateBedrock gives a Bedrock account the URL at which it serves the run's model.
func (u *openCodeUser) locateBedrock(model string) {
	account := u.accounts[provider.Bedrock]
	if account == nil {
		return
	}
	options := u.clouds[provider.Bedrock]
	region := cmp.Or(options.Region, provider.AWSRegion(os.Getenv))
	account.BaseURL = cmp.Or(options.Endpoint, account.BaseURL)
	account.UsualURL = provider.BedrockURL(region)
	if slices.Contains(apartOnBedrock, model) {
		account.UsualURL = provider.MantleURL(region) + "/v1"
	}
}

// locateAzure gives an Azure account its URL in full. OpenCode completes one only where it sees Azure's own host.
func (u *openCodeUser) locateAzure() {
	account := u.accounts[provider.Azure]
	if account == nil {
		return
	}
	options := u.clouds[provider.Azure]
	account.UsualURL = provider.AzureURL(cmp.Or(options.ResourceName, os.Getenv("AZURE_RESOURCE_NAME")))
	root := strings.TrimSuffix(account.BaseURL, "/")
	switch {
	case options.UseDeploymentBasedURLs:
		account.UsualURL = strings.TrimSuffix(account.UsualURL, "/v1")
	case strings.HasSuffix(root, ".openai.azure.com/openai"):
		account.BaseURL = root + "/v1"
	}
}

// withOption is the edit that sets an option of a provider's. Both versions understand the words of version 1,
// but version 2 ignores them where the same text describes that provider in its own.
func withOption(id, name, value string) home.Edit {
	return func(content string) (string, error) {
		var source openCodeSource
		home.PeekText(content, &source)
		if _, described := source.Providers[id]; described {
			return home.With(value, "providers", id, "settings", name)(content)
		}
		return home.With(value, "provider", id, "options", name)(content)
	}
}

// withoutProviders is the edit that drops providers from settings, in the words of both versions.
func withoutProviders(ids []string) home.Edit {
	return func(content string) (string, error) {
		content, err := home.WithoutIn("/provider", ids...)(content)
		if err != nil {
			return "", err
		}
		return home.WithoutIn("/providers", ids...)(content)
	}
}

// asOpenCodeKnowsIt returns OpenCode's name for a built-in provider, and the base URL that its library uses.
func asOpenCodeKnowsIt(id, baseURL string) (string, string) {
	switch id {
	case "anthropic":
		return id, cmp.Or(os.Getenv("ANTHROPIC_BASE_URL"), baseURL+"/v1")
	case "openai":
		return id, cmp.Or(os.Getenv("OPENAI_BASE_URL"), baseURL)
	case "mistral", "minimax":
		return id, baseURL + "/v1"
	case "together":
		return "togetherai", baseURL
	case "fireworks":
		return "fireworks-ai", baseURL
	case "kimi-coding":
		return "kimi-for-coding", baseURL
	case "minimax-cn":
		return id, "https://api.minimax.cn/anthropic/v1"
	case "zai":
		return id, "https://api.z.ai/api/paas/v4"
	case "vercel-ai-gateway":
		return "vercel", baseURL + "/v1"
	default:
		return id, baseURL
	}
}
