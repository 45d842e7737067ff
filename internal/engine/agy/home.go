package agy

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/util/text"
)

// agy takes all its paths from HOME, and keeps conversations next to hooks and MCP servers that it runs later.
// So it gets a HOME of its own inside the state folder, with links to what it may share.
// The agent can write there, so every access goes through an os.Root.
const (
	homeDir  = "home"
	filesDir = "files"

	tokenFile    = ".gemini/antigravity-cli/antigravity-oauth-token"
	settingsFile = ".gemini/antigravity-cli/settings.json"
	mcpFile      = ".gemini/config/mcp_config.json"

	maxSettings = 1 << 20
)

// sharedConfig is the part of the user's agy configuration that is only instructions.
var sharedConfig = []string{
	".gemini/GEMINI.md", ".gemini/AGENTS.md", ".gemini/config/AGENTS.md",
	".gemini/config/agents", ".gemini/config/skills", ".gemini/config/rules", ".gemini/config/workflows",
}

// Prepare builds agy's private HOME.
func (e *Engine) Prepare(o engine.Options) (engine.Needs, error) {
	if err := e.CheckAuth(); err != nil {
		return engine.Needs{}, err
	}
	userHome, err := os.UserHomeDir()
	if err != nil {
		return engine.Needs{}, err
	}
	needs := e.authNeeds(userHome)
	needs, err = e.withNetwork(needs, o.Gateway)
	if err != nil {
		return engine.Needs{}, err
	}
	links := e.toolLinks(userHome)
	for _, name := range sharedConfig {
		if path := existing(filepath.Join(userHome, name)); path != nil {
			links = append(links, name)
			needs.Read = append(needs.Read, path...)
		}
	}
	if err := e.buildState(o.State, userHome, links); err != nil {
		return engine.Needs{}, fmt.Errorf("prepare agy's state folder: %w", err)
	}
	return e.lendLogin(needs, o, userHome)
}

// toolLinks names what the agent's shell commands look for in HOME: toolchains and their settings.
// A link grants nothing, since the sandbox judges its target.
func (e *Engine) toolLinks(userHome string) []string {
	entries, _ := os.ReadDir(userHome) // a HOME that cannot be listed has nothing to offer
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		keychain := name == "Library" && e.config.Auth != SignIn
		if name != ".gemini" && name != ".cache" && !keychain {
			names = append(names, name)
		}
	}
	return names
}

func (e *Engine) buildState(state, userHome string, links []string) error {
	if err := os.MkdirAll(state, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(state)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, dir := range []string{homeDir + "/.gemini/config", homeDir + "/.gemini/antigravity-cli", filesDir} {
		if err := root.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	// An earlier turn may have had another way to sign in.
	if err := root.RemoveAll(filepath.Join(homeDir, tokenFile)); err != nil {
		return err
	}
	for _, name := range links {
		err := root.Symlink(filepath.Join(userHome, name), filepath.Join(homeDir, name))
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	settings, err := e.privateSettings(userHome)
	if err != nil {
		return err
	}
	if err := home.WriteFile(state, filepath.Join(homeDir, settingsFile), settings); err != nil {
		return err
	}
	if len(e.config.MCP) == 0 {
		return root.RemoveAll(filepath.Join(homeDir, mcpFile))
	}
	servers, err := json.Marshal(map[string]any{"mcpServers": e.config.MCP})
	if err != nil {
		return err
	}
	return home.WriteFile(state, filepath.Join(homeDir, mcpFile), servers)
}

// userSettings returns the user's agy settings, which are an empty object when there are none.
func userSettings(userHome string) ([]byte, error) {
	settings, err := text.ReadFile(filepath.Join(userHome, settingsFile), maxSettings)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && text.Line(settings, 1) == "") {
		return []byte("{}"), nil
	}
	return []byte(settings), err
}
