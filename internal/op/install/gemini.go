package install

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/engine/home"
)

func geminiFolder() string { return filepath.Join(home.Real("GEMINI_CLI_HOME", ""), ".gemini") }

func geminiSettings() string { return filepath.Join(geminiFolder(), "settings.json") }

// installGemini uses `gemini mcp` only for the first server. That command writes every server back with its
// variables expanded, which would put the user's keys in the file.
func installGemini(ctx context.Context, j *Job) error {
	self, err := Self()
	if err != nil {
		return err
	}
	s, err := openSettings(geminiSettings())
	if err == nil && !s.has("/mcpServers") {
		if _, err = cli(ctx, "gemini", "mcp", "add", "--scope", "user", serverName, self, "mcp"); err == nil {
			s, err = openSettings(geminiSettings())
		}
	}
	if err != nil {
		return err
	}
	s.point(self)
	for _, name := range j.variables() {
		// Gemini CLI withholds what looks secret. It expands this when it starts the server, so no value is stored.
		if slices.ContainsFunc([]string{"KEY", "TOKEN", "AUTH", "CREDENTIAL"}, func(mark string) bool { return strings.Contains(name, mark) }) {
			s.offer(serverEntry+"/env/"+name, "${"+name+"}")
		}
	}
	if err := s.save(); err != nil {
		return err
	}
	j.did("Gemini CLI starts the MCP server %s mcp in trusted folders, and passes on the keys that delegates need", self)
	return j.addSkill(geminiFolder())
}

func uninstallGemini(_ context.Context, j *Job) error {
	if err := removeSettings(geminiSettings(), serverEntry); err != nil {
		return err
	}
	j.did("Gemini CLI no longer starts the MCP server")
	return j.removeSkill(geminiFolder())
}
