package install

import (
	"context"
	"strings"

	"github.com/locum/locum/internal/engine/home"
)

func claudeFolder() string { return home.Real("CLAUDE_CONFIG_DIR", ".claude") }

func installClaude(ctx context.Context, j *Job) error {
	self, err := Self()
	if err != nil {
		return err
	}
	// Claude Code refuses to replace a server.
	if _, err := removeFromClaude(ctx); err != nil {
		return err
	}
	if _, err := cli(ctx, "claude", "mcp", "add", "--scope", "user", serverName, "--", self, "mcp"); err != nil {
		return err
	}
	j.did("Claude Code starts the MCP server %s mcp", self)
	if err := j.addPlugin(ctx, self); err != nil {
		return err
	}
	return j.addSkill(claudeFolder())
}

func uninstallClaude(ctx context.Context, j *Job) error {
	removed, err := removeFromClaude(ctx)
	if err != nil {
		return err
	}
	if removed {
		j.did("removed the MCP server from Claude Code")
	}
	if err := j.removePlugin(ctx); err != nil {
		return err
	}
	return j.removeSkill(claudeFolder())
}

func removeFromClaude(ctx context.Context) (bool, error) {
	out, err := cli(ctx, "claude", "mcp", "remove", "--scope", "user", serverName)
	if strings.Contains(out, "No MCP server") {
		return false, nil
	}
	return err == nil, err
}
