package acp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/joho/godotenv"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/fault"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/engine/provider"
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
		canSignIn:   geminiCanSignIn,
		seed:        seedGemini,
		start:       startGemini,
	}
}

func seedGemini(h *home.Home, _ engine.Options, program string) {
	from := realGeminiDir()
	h.Pass("GEMINI_API_KEY*", "GEMINI_MODEL", "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL",
		"GOOGLE_GENAI_*", "GOOGLE_CLOUD_PROJECT*", "GOOGLE_CLOUD_LOCATION")
	h.Fail(setGeminiDotEnv(h))
	sealGemini(h)
	edits := []home.Edit{home.Without("mcpServers", "mcp", "hooks"), h.PassNamed(home.Dollar)}
	if geminiSignIn(h.Getenv) == geminiVertex {
		// Over ACP, Gemini CLI ignores the variable that chooses Vertex AI.
		edits = append(edits, home.With(geminiVertex, "security", "auth", "selectedType"))
	}
	h.CopyOrMake(from+"/settings.json", geminiDir+"/settings.json", edits...)
	lendGeminiSaved(h)
	for _, name := range []string{"google_accounts.json", "installation_id"} {
		h.Copy(from+"/"+name, geminiDir+"/"+name)
	}
	h.Share(from, geminiDir, "GEMINI.md", "skills", "agents", "policies")
	lendGeminiLogin(h, program)
}

func startGemini(t *drive.Turn) (launch.Command, meter, error) {
	o := t.Options
	var env []string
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

// setGeminiDotEnv sets the variables in the user's .env. A copy would not do: Gemini CLI takes the first such file
// above the workspace, and under Landlock that is the real one, which it can see but not read.
func setGeminiDotEnv(h *home.Home) error {
	path := realGeminiDir() + "/.env"
	content, err := text.ReadFile(path, 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	variables, err := godotenv.Unmarshal(content)
	if err != nil {
		// The parser's error would quote the file, with its keys.
		return fmt.Errorf("%s has a line that is not NAME=VALUE; correct that file", path)
	}
	for name, value := range variables {
		h.Set(name, cmp.Or(os.Getenv(name), value))
	}
	return nil
}

// geminiVertex is the way to sign in that leads to Vertex AI.
const geminiVertex = "vertex-ai"

// geminiSignIn returns the way to sign in that the user chose, if any.
func geminiSignIn(getenv func(string) string) string {
	var settings struct {
		Security struct{ Auth struct{ SelectedType string } }
	}
	home.Peek(realGeminiDir()+"/settings.json", &settings)
	if settings.Security.Auth.SelectedType == "" && getenv("GOOGLE_GENAI_USE_VERTEXAI") == "true" {
		return geminiVertex
	}
	return settings.Security.Auth.SelectedType
}

// sealGemini puts an API key for Gemini or Vertex AI behind the gateway. Without one, Gemini CLI reaches Google itself.
func sealGemini(h *home.Home) {
	const geminiURLVariable, vertexURLVariable = "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL"
	geminiKey := h.Getenv("GEMINI_API_KEY")
	cloudKey := h.Getenv("GOOGLE_API_KEY")
	move := func(variable, usualURL string, keys ...string) {
		if moved, ok := h.Guard(cmp.Or(h.Getenv(variable), usualURL), keys...); ok {
			h.Set(variable, moved)
		}
	}
	h.Quiet("play.googleapis.com")

	switch geminiSignIn(h.Getenv) {
	case "", "gemini-api-key", "gateway":
		if geminiKey == "" {
			geminiKey = savedGeminiKey()
		}
		if geminiKey != "" {
			h.Set("GEMINI_API_KEY", geminiKey)
			move(geminiURLVariable, provider.GeminiURL, geminiKey, cloudKey)
		}
	case geminiVertex:
		move(vertexURLVariable, provider.VertexURL, cloudKey)
		if !h.Guards() {
			h.Reach("aiplatform.googleapis.com")
		}
	}
	// No other way to sign in takes a key.
	h.Withhold(geminiKey, cloudKey)
	if h.Guards() {
		return
	}
	h.Reach(strings.Fields(provider.GoogleHosts)...)
	h.Reach(provider.CloudHosts(h.Getenv)...)
	h.ReachServers(h.Getenv(geminiURLVariable), h.Getenv(vertexURLVariable))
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
