package egress

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// rewrites serve the providers that have a URL for each protocol, where an agent lets only one base URL be moved.
// The end of a request's path tells its protocol. They match the host and the path, and the first that fits is used.
// A new host is made from the old one alone, so a request cannot choose where its key goes.
var rewrites = []struct {
	from func() *regexp.Regexp
	to   string
}{
	{text.Pattern(`^(opencode\.ai/inference(?:/go)?)/openai/v1(?:/v1)?/messages`), "$1/anthropic/v1/messages"},
	{text.Pattern(`^(opencode\.ai/inference(?:/go)?)/openai/v1/models/`), "$1/google/v1beta/models/"},
	{text.Pattern(`^(ai-gateway\.vercel\.sh)/v1/language-model`), "$1/v" + versionMark + "/ai/language-model"},
	{text.Pattern(`^([\w-]+)\.openai\.azure\.com/openai/v1/messages`), "$1.services.ai.azure.com/anthropic/v1/messages"},
	{text.Pattern(`^bedrock-runtime\.([\w-]+)\.amazonaws\.com/responses`), "bedrock-mantle.$1.api.aws/openai/v1/responses"},
	{text.Pattern(`^bedrock-runtime\.([\w-]+)\.amazonaws\.com/inference-profiles`), "bedrock.$1.amazonaws.com/inference-profiles"},
	// Some providers serve both OpenAI's and Anthropic's protocol under /v1, and Anthropic's client adds a /v1 of its own.
	{text.Pattern(`/v1/v1/messages`), "/v1/messages"},
}

// versionMark stands for the version of Vercel's protocol, which its client gives in versionHeader.
const (
	versionMark   = "{version}"
	versionHeader = "Ai-Language-Model-Specification-Version"
)

// providerURL returns the URL that the provider knows for a request whose path starts with that provider's host.
func providerURL(scheme string, r *http.Request) (*url.URL, error) {
	host, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	_, path, _ := strings.Cut(strings.TrimPrefix(r.URL.EscapedPath(), "/"), "/")
	address := host + "/" + path
	for _, rewrite := range rewrites {
		if rewrite.from().MatchString(address) {
			address = rewrite.from().ReplaceAllString(address, rewrite.to)
			break
		}
	}
	address = strings.Replace(address, versionMark, url.PathEscape(r.Header.Get(versionHeader)), 1)
	to, err := url.Parse(scheme + "://" + address)
	if err != nil {
		return nil, err
	}
	to.RawQuery = r.URL.RawQuery
	return to, nil
}
