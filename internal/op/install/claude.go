package install

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/engine/home"
)

func claudeFolder() string { return home.Real("CLAUDE_CONFIG_DIR", ".claude") }

func installClaude(ctx context.Context, j *Job) error {
	self, err := Self()
	if err != nil {
		return err
	}
	s, err := openSettings(filepath.Join(home.Real("CLAUDE_CONFIG_DIR", ""), ".claude.json"))
	if err != nil {
		return err
	}
	// Claude Code can only replace a server whole, which would drop what the user has added to it.
	if s.has(serverEntry) {
		s.point(self)
		err = s.save()
	} else {
		_, err = cli(ctx, "claude", "mcp", "add", "--scope", "user", serverName, "--", self, "mcp")
	}
	if err != nil {
		return err
	}
	j.did("Claude Code starts the MCP server %s mcp", self)
	if err := j.addPlugin(ctx, self); err != nil {
		return err
	}
	return j.addSkill(claudeFolder())
}

func uninstallClaude(ctx context.Context, j *Job) error {
	out, err := cli(ctx, "claude", "mcp", "remove", "--scope", "user", serverName)
	if err == nil {
		j.did("removed the MCP server from Claude Code")
	} else if !strings.Contains(out, "No MCP server") {
		return err
	}
	if err := j.removePlugin(ctx); err != nil {
		return err
	}
	return j.removeSkill(claudeFolder())
}
