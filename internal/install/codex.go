package install

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/google/renameio/v2"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/engine/home"
)

func codexFolder() string { return home.Real("CODEX_HOME", ".codex") }

func installCodex(ctx context.Context, j *Job) error {
	self, err := Self()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(codexFolder(), 0o700); err != nil {
		return err
	}
	if _, err := cli(ctx, "codex", "mcp", "add", serverName, "--", self, "mcp"); err != nil {
		return err
	}
	if err := passVariables(config.Real(filepath.Join(codexFolder(), "config.toml")), j.variables()); err != nil {
		return err
	}
	j.did("Codex starts the MCP server %s mcp, and passes on the variables that delegates need", self)
	return j.addSkill(codexFolder())
}

// passVariables adds env_vars, for which Codex has no flag, to the table that Codex has just written anew.
func passVariables(file string, names []string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	header := regexp.MustCompile(`(?m)^\[mcp_servers\.` + serverName + `\].*\n`).FindIndex(data)
	if header == nil {
		return fmt.Errorf("%s has no table [mcp_servers.%s], although codex added the server: add env_vars to it by hand", file, serverName)
	}
	// A JSON array of names is TOML too.
	list, err := json.Marshal(names)
	if err != nil {
		return err
	}
	return renameio.WriteFile(file, fmt.Appendf(nil, "%senv_vars = %s\n%s", data[:header[1]], list, data[header[1]:]), 0o600)
}

func uninstallCodex(ctx context.Context, j *Job) error {
	if _, err := cli(ctx, "codex", "mcp", "remove", serverName); err != nil {
		return err
	}
	j.did("Codex no longer starts the MCP server")
	return j.removeSkill(codexFolder())
}
