package acp

import (
	"os"

	"github.com/joho/godotenv"

	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/util/text"
)

// CheckAuth fails when the agent is known to have no way to sign in.
func (a *agent) CheckAuth() error {
	if a.canSignIn == nil || a.canSignIn() {
		return nil
	}
	return a.failures.NoCredentials()
}

// geminiCanSignIn looks for the credential of the way to sign in that the user chose.
func geminiCanSignIn() bool {
	from := realGeminiDir()
	var settings struct {
		Security struct{ Auth struct{ SelectedType string } }
	}
	home.Peek(from+"/settings.json", &settings)
	// A file that cannot be read holds no credential, and a run says what is wrong with it.
	content, _ := text.ReadFile(from+"/.env", 1<<20)
	dotEnv, _ := godotenv.Unmarshal(content)
	isSet := func(name string) bool { return os.Getenv(name) != "" || dotEnv[name] != "" }

	// A key in the keychain does not count. Gemini CLI uses that only after a test write, which fails in a run.
	maybeSaved := exists(from + geminiSavedFile)
	switch settings.Security.Auth.SelectedType {
	case "":
		return isSet("GEMINI_API_KEY") || isSet("GOOGLE_GENAI_USE_VERTEXAI") || isSet("GOOGLE_GENAI_USE_GCA")
	case "gemini-api-key":
		return isSet("GEMINI_API_KEY") || maybeSaved
	case "oauth-personal":
		return exists(from+"/oauth_creds.json") || maybeSaved
	default:
		return true
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
