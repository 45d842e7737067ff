package acp

import (
	"encoding/json"
	"errors"
	"path/filepath"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/fault"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/launch"
)

// The folders in Options.State.
const geminiHome, geminiDir = "gemini", "gemini/.gemini"

// Gemini returns the engine for Gemini CLI.
func Gemini() engine.Engine {
	return &agent{
		name:        "gemini",
		program:     "gemini",
		install:     "install it with `npm install -g @google/gemini-cli`",
		failures:    fault.Agent{Name: "Gemini CLI", SignIn: "start `gemini` and sign in, or set GEMINI_API_KEY"},
		modelByFlag: true,
		seed:        seedGemini,
		start:       startGemini,
	}
}

func seedGemini(h *home.Home) {
	from := home.Real("GEMINI_CLI_HOME", "") + "/.gemini"
	h.Pass("GEMINI_API_KEY*", "GEMINI_MODEL", "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL",
		"GOOGLE_GENAI_*", "GOOGLE_CLOUD_PROJECT*", "GOOGLE_CLOUD_LOCATION")
	h.Login(from+"/oauth_creds.json", geminiDir+"/oauth_creds.json")
	h.Copy(from+"/settings.json", geminiDir+"/settings.json", home.Without("mcpServers", "mcp", "hooks"), h.PassNamed(home.Dollar))
	for _, name := range []string{".env", "gemini-credentials.json", "google_accounts.json", "installation_id"} {
		h.Copy(from+"/"+name, geminiDir+"/"+name)
	}
	h.Share(from, geminiDir, "GEMINI.md", "skills", "agents", "policies")
}

func startGemini(t *drive.Turn) (launch.Command, meter, error) {
	o := t.Options
	args := append([]string{"--acp", "--skip-trust"}, drive.Flag("--model", o.Model)...)
	return launch.Command{Args: args, Env: []string{
		"GEMINI_CLI_HOME=" + filepath.Join(o.State, geminiHome),
		"GEMINI_SANDBOX=false",
		"NO_BROWSER=true",
		"GEMINI_CLI_NO_RELAUNCH=true", // It would load itself twice.
	}}, nil, registerProject(o.State, t.Launcher.Dir())
}

// registerProject files dir under the same name in every run. Gemini CLI looks for a session under that name only.
func registerProject(state, dir string) error {
	const name = "workspace"
	registry, err := json.Marshal(map[string]any{"projects": map[string]string{dir: name}})
	return errors.Join(err,
		home.WriteFile(state, geminiDir+"/projects.json", registry),
		home.WriteFile(state, geminiDir+"/tmp/"+name+"/.project_root", []byte(dir)),
		home.WriteFile(state, geminiDir+"/history/"+name+"/.project_root", []byte(dir)))
}
