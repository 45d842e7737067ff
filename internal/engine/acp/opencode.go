package acp

import (
	"crypto/rand"
	"path/filepath"
	"regexp"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/fault"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/launch"
)

// OpenCode returns the engine for OpenCode.
func OpenCode() engine.Engine {
	return &agent{
		name:     "opencode",
		program:  "opencode",
		install:  "install it with `npm install -g opencode-ai`",
		failures: fault.Agent{Name: "OpenCode", SignIn: "run `opencode auth login`, or set your provider's API key"},
		choices:  drive.Choices{AnyEffort: true, Agents: true},
		sameDir:  true,
		seed:     seedOpenCode,
		command:  openCodeCommand,
	}
}

func seedOpenCode(h *home.Home) {
	config := home.Real("XDG_CONFIG_HOME", ".config") + "/opencode"
	h.Pass(drive.ProviderEnv()...)
	h.Pass("OPENCODE_CONFIG", "OPENCODE_CONFIG_CONTENT", "OPENCODE_DISABLE_*", "OPENCODE_EXPERIMENTAL*")
	h.Login(home.Real("XDG_DATA_HOME", ".local/share")+"/opencode/auth.json", "data/opencode/auth.json")
	h.Copy(home.Real("XDG_STATE_HOME", ".local/state")+"/opencode/model.json", "state/opencode/model.json")
	// A {file:NAME} is relative to the file that it is in.
	anchor := func(content string) (string, error) {
		return regexp.MustCompile(`\{file:[^/~}]`).ReplaceAllStringFunc(content, func(match string) string {
			return "{file:" + config + "/" + match[len("{file:"):]
		}), nil
	}
	for _, name := range []string{"config.json", "opencode.json", "opencode.jsonc"} {
		h.Copy(config+"/"+name, "config/opencode/"+name, home.Without("mcp", "plugin"), h.PassNamed(`\{env:(\w+)\}`), anchor)
	}
	h.Share(config, "config/opencode", "AGENTS.md", "agent", "agents", "skill", "skills")
}

func openCodeCommand(t *drive.Turn) (launch.Command, error) {
	state := t.Options.State
	env := []string{
		"XDG_CONFIG_HOME=" + filepath.Join(state, "config"),
		"XDG_DATA_HOME=" + filepath.Join(state, "data"),
		"XDG_STATE_HOME=" + filepath.Join(state, "state"),
		"OPENCODE_DISABLE_AUTOUPDATE=1",
		// It also serves HTTP on the loopback, to anyone unless there is a password.
		"OPENCODE_SERVER_PASSWORD=" + rand.Text(),
	}
	if t.Options.ReadOnly {
		env = append(env, `OPENCODE_PERMISSION={"edit":"deny"}`)
	}
	return launch.Command{Args: []string{"acp"}, Env: env}, nil
}
