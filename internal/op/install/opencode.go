package install

import (
	"context"
	"os"
	"path/filepath"

	"github.com/locum/locum/internal/engine/home"
)

func openCodeFolder() string {
	return filepath.Join(home.Real("XDG_CONFIG_HOME", ".config"), "opencode")
}

const (
	openCodeServer = "/mcp/" + serverName
	// OpenCode ignores a tool's annotations, and runs it unasked unless a rule says otherwise.
	openCodeRule = "/permission/" + serverName + "_apply"
)

// installOpenCode edits the settings itself, as OpenCode has no command that removes a server.
func installOpenCode(_ context.Context, j *Job) error {
	self, err := Self()
	if err != nil {
		return err
	}
	file := filepath.Join(openCodeFolder(), "opencode.json")
	if _, err := os.Stat(file + "c"); err == nil {
		file += "c"
	}
	s, err := openSettings(file)
	if err != nil {
		return err
	}
	s.offer(openCodeServer+"/type", "local")
	if s.text(openCodeServer+"/command/0") != self {
		s.set(openCodeServer+"/command", []string{self, "mcp"})
	}
	// A lone word is the user's rule for every tool.
	if s.text("/permission") == "" {
		s.offer(openCodeRule, "ask")
	}
	if err := s.save(); err != nil {
		return err
	}
	j.did("OpenCode starts the MCP server %s mcp, as %s now says", self, file)
	return j.addSkill(openCodeFolder())
}

func uninstallOpenCode(_ context.Context, j *Job) error {
	// OpenCode reads both, and the second may be newer than the install.
	for _, name := range []string{"opencode.json", "opencode.jsonc"} {
		if err := removeSettings(filepath.Join(openCodeFolder(), name), openCodeServer, openCodeRule); err != nil {
			return err
		}
	}
	j.did("OpenCode no longer starts the MCP server")
	return j.removeSkill(openCodeFolder())
}
