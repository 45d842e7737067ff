package acp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/joho/godotenv"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/fault"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/text"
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
	from := realGeminiDir()
	h.Pass("GEMINI_API_KEY*", "GEMINI_MODEL", "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL",
		"GOOGLE_GENAI_*", "GOOGLE_CLOUD_PROJECT*", "GOOGLE_CLOUD_LOCATION")
	h.Login(from+"/oauth_creds.json", geminiDir+"/oauth_creds.json")
	h.Copy(from+"/settings.json", geminiDir+"/settings.json", home.Without("mcpServers", "mcp", "hooks"), h.PassNamed(home.Dollar))
	for _, name := range []string{"gemini-credentials.json", "google_accounts.json", "installation_id"} {
		h.Copy(from+"/"+name, geminiDir+"/"+name)
	}
	h.Share(from, geminiDir, "GEMINI.md", "skills", "agents", "policies")
}

func startGemini(t *drive.Turn) (launch.Command, meter, error) {
	o := t.Options
	env, err := geminiDotEnv()
	if err != nil {
		return launch.Command{}, nil, err
	}
	if o.ProjectHooks {
		// --skip-trust comes too late for the project's settings to be read.
		env = append(env, "GEMINI_CLI_TRUST_WORKSPACE=true")
	}
	// An empty list of servers would allow them all.
	args := append([]string{"--acp", "--skip-trust", "--allowed-mcp-server-names=-"}, drive.Flag("--model", o.Model)...)
	return launch.Command{Args: args, Env: append(env,
		"GEMINI_CLI_HOME="+filepath.Join(o.State, geminiHome),
		"GEMINI_SANDBOX=false",
		"NO_BROWSER=true",
		"GEMINI_CLI_NO_RELAUNCH=true", // It would load itself twice.
	)}, nil, registerProject(o.State, t.Launcher.Dir())
}

// geminiDotEnv returns the variables in the user's .env. A copy would not do: Gemini CLI takes the first such file
// above the workspace, and under Landlock that is the real one, which it can see but not read.
func geminiDotEnv() (env []string, err error) {
	path := realGeminiDir() + "/.env"
	content, err := text.ReadFile(path, 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	variables, err := godotenv.Unmarshal(content)
	if err != nil {
		// The parser's error would quote the file, with its keys.
		return nil, fmt.Errorf("%s has a line that is not NAME=VALUE; correct that file", path)
	}
	for name, value := range variables {
		env = append(env, name+"="+cmp.Or(os.Getenv(name), value))
	}
	return env, nil
}

func realGeminiDir() string { return home.Real("GEMINI_CLI_HOME", "") + "/.gemini" }

// registerProject files dir under the same name in every run. Gemini CLI looks for a session under that name only.
func registerProject(state, dir string) error {
	const name = "workspace"
	registry, err := json.Marshal(map[string]any{"projects": map[string]string{dir: name}})
	return errors.Join(err,
		home.WriteFile(state, geminiDir+"/projects.json", registry),
		home.WriteFile(state, geminiDir+"/tmp/"+name+"/.project_root", []byte(dir)),
		home.WriteFile(state, geminiDir+"/history/"+name+"/.project_root", []byte(dir)))
}
