package claude

import (
	"strings"

	"github.com/locum/locum/internal/engine/provider"
)

const foundryResourceVariable = "ANTHROPIC_FOUNDRY_RESOURCE"

// cloud is one of the other places at which Claude Code can use its models.
type cloud struct {
	// name is its part of CLAUDE_CODE_USE_NAME and CLAUDE_CODE_SKIP_NAME_AUTH.
	name string
	// keyVariables hold its API keys, and are separated by spaces.
	keyVariables    string
	baseURLVariable string
	// usualURL is empty if it is not known.
	usualURL string
}

func (s *sealer) clouds() []cloud {
	region := provider.AWSRegion(s.getenv)
	foundryURL := ""
	if resource := s.getenv(foundryResourceVariable); resource != "" {
		foundryURL = "https://" + resource + ".services.ai.azure.com/anthropic"
	}
	return []cloud{
		{"BEDROCK", provider.BedrockKeyVariable, "ANTHROPIC_BEDROCK_BASE_URL", provider.BedrockURL(region)},
		{"MANTLE", provider.BedrockKeyVariable, "ANTHROPIC_BEDROCK_MANTLE_BASE_URL", provider.MantleURL(region) + "/anthropic"},
		{"ANTHROPIC_AWS", "ANTHROPIC_AWS_API_KEY", "ANTHROPIC_AWS_BASE_URL", "https://aws-external-anthropic." + region + ".api.aws"},
		{"FOUNDRY", "ANTHROPIC_FOUNDRY_API_KEY ANTHROPIC_FOUNDRY_AUTH_TOKEN", "ANTHROPIC_FOUNDRY_BASE_URL", foundryURL},
		{"VERTEX", "", "ANTHROPIC_VERTEX_BASE_URL", ""},
	}
}

// sealClouds puts the clouds' API keys behind the gateway, and reports whether the user has chosen a cloud.
// It takes the keys of the other clouds too, since a project's settings may choose one of them.
func (s *sealer) sealClouds(anthropicKeys []string) (anyChosen bool) {
	s.h.Reach(provider.CloudHosts(s.getenv)...)
	for _, c := range s.clouds() {
		chosen := s.isOn("CLAUDE_CODE_USE_" + c.name)
		anyChosen = anyChosen || chosen
		keys := s.values(c.keyVariables)
		// A company's own gateway signs for the cloud, and takes the key that would go to Anthropic.
		if s.isOn("CLAUDE_CODE_SKIP_"+c.name+"_AUTH") && s.getenv(c.baseURLVariable) != "" {
			keys = append(keys, anthropicKeys...)
		}

		moved := s.move(c.baseURLVariable, c.usualURL, keys, chosen)
		switch {
		case moved && c.name == "FOUNDRY":
			// Claude Code refuses a resource beside a base URL.
			s.set(foundryResourceVariable, "")
		case !moved && chosen:
			s.h.Expose(strings.ToLower(c.name), whyExposed(keys), keys...)
			s.h.ReachServers(s.getenv(c.baseURLVariable))
		case !moved:
			s.h.Withhold(s.values(c.keyVariables)...)
		}
	}
	return anyChosen
}
