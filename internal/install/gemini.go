package install

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/engine/home"
)

func geminiFolder() string { return filepath.Join(home.Real("GEMINI_CLI_HOME", ""), ".gemini") }

func installGemini(ctx context.Context, j *Job) error {
	self, err := Self()
	if err != nil {
		return err
	}
	args := []string{"mcp", "add", "--scope", "user"}
	for _, name := range j.variables() {
		// Gemini CLI withholds what looks secret. It expands this when it starts the server, so no value is stored.
		if strings.Contains(name, "KEY") || strings.Contains(name, "TOKEN") || strings.Contains(name, "AUTH") || strings.Contains(name, "CREDENTIAL") {
			args = append(args, "--env", name+"=${"+name+"}")
		}
	}
	if _, err := cli(ctx, "gemini", append(args, serverName, self, "mcp")...); err != nil {
		return err
	}
	j.did("Gemini CLI starts the MCP server %s mcp in trusted folders, and passes on the keys that delegates need", self)
	return j.addSkill(geminiFolder())
}

func uninstallGemini(ctx context.Context, j *Job) error {
	if _, err := cli(ctx, "gemini", "mcp", "remove", "--scope", "user", serverName); err != nil {
		return err
	}
	j.did("Gemini CLI no longer starts the MCP server")
	return j.removeSkill(geminiFolder())
}
