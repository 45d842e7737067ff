// Package claude embeds the Claude Code plugin. It has no MCP server, since "locum install claude" registers that.
package claude

import "embed"

// Plugin is the plugin's folder.
//
//go:embed .claude-plugin agents commands skills
var Plugin embed.FS
