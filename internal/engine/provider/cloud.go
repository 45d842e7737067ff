package provider

import "cmp"

// The names that Pi and OpenCode give the clouds.
const (
	Bedrock = "amazon-bedrock"
	Azure   = "azure"
	Vertex  = "google-vertex"
)

// BedrockKeyVariable holds a Bedrock API key, for every agent.
const BedrockKeyVariable = "AWS_BEARER_TOKEN_BEDROCK"

// VertexURL is where Vertex AI takes an API key, whatever the project and the region.
const VertexURL = "https://aiplatform.googleapis.com"

// AWSRegion returns the region that the variables name, or else the agents' default.
func AWSRegion(getenv func(string) string) string {
	return cmp.Or(getenv("AWS_REGION"), getenv("AWS_DEFAULT_REGION"), "us-east-1")
}

// BedrockURL returns the base URL of Bedrock's own protocols.
func BedrockURL(region string) string { return "https://bedrock-runtime." + region + ".amazonaws.com" }

// MantleURL returns the root under which Bedrock serves other vendors' protocols.
func MantleURL(region string) string { return "https://bedrock-mantle." + region + ".api.aws" }

// AzureURL returns the base URL of an Azure OpenAI resource, or nothing if none is named.
func AzureURL(resource string) string {
	if resource == "" {
		return ""
	}
	return "https://" + resource + ".openai.azure.com/openai/v1"
}

// CloudHosts returns the hosts at which the clouds serve models, in the regions and resources that the user's variables name.
// An agent's own settings may give such variables too, so getenv looks them up.
func CloudHosts(getenv func(string) string) []string {
	var names []string
	if getenv("AWS_REGION")+getenv(BedrockKeyVariable)+getenv("CLAUDE_CODE_USE_BEDROCK") != "" {
		ending := "." + AWSRegion(getenv) + ".amazonaws.com"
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
