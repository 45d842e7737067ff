package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/google/renameio/v2"
	"github.com/pelletier/go-toml/v2"

	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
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
	file := dirs.Real(filepath.Join(codexFolder(), "config.toml"))
	before, err := text.ReadFile(file, maxSettings)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	entry, err := codexEntry(before)
	if err != nil {
		return fmt.Errorf("%s is not valid TOML, so it was left alone: %w", file, err)
	}
	passed, _ := entry["env_vars"].([]any)
	missing := false
	for _, name := range j.variables() {
		if !slices.Contains(passed, any(name)) {
			passed, missing = append(passed, name), true
		}
	}
	if missing || entry["command"] != self {
		// Codex writes the table anew, with these two keys alone.
		if _, err := cli(ctx, "codex", "mcp", "add", serverName, "--", self, "mcp"); err != nil {
			return err
		}
		delete(entry, "command")
		delete(entry, "args")
		entry["env_vars"] = passed
		if err := addToEntry(file, entry); err != nil {
			return errors.Join(err, renameio.WriteFile(file, []byte(before), 0o600))
		}
	}
	j.did("Codex starts the MCP server %s mcp, and passes on the variables that delegates need", self)
	return j.addSkill(codexFolder())
}

// codexEntry returns the server's table, which is empty if there is none that starts a program.
func codexEntry(source string) (map[string]any, error) {
	var parsed struct {
		Servers map[string]map[string]any `toml:"mcp_servers"`
	}
	if err := toml.Unmarshal([]byte(source), &parsed); err != nil {
		return nil, err
	}
	if entry := parsed.Servers[serverName]; entry["command"] != nil {
		return entry, nil
	}
	return map[string]any{}, nil
}

// addToEntry adds keys, for which Codex has no flags, to the server's table.
func addToEntry(file string, keys map[string]any) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	header := regexp.MustCompile(`(?m)^[ \t]*\[ *["']?mcp_servers["']? *\. *["']?` + serverName + `["']? *\].*\n`).FindIndex(data)
	if header == nil {
		return fmt.Errorf("%s has mcp_servers as an inline table, so it was left alone: give each server a table [mcp_servers.NAME]", file)
	}
	var lines bytes.Buffer
	if err := toml.NewEncoder(&lines).SetTablesInline(true).Encode(keys); err != nil {
		return err
	}
	return renameio.WriteFile(file, slices.Concat(data[:header[1]], lines.Bytes(), data[header[1]:]), 0o600)
}

func uninstallCodex(ctx context.Context, j *Job) error {
	if _, err := cli(ctx, "codex", "mcp", "remove", serverName); err != nil {
		return err
	}
	j.did("Codex no longer starts the MCP server")
	return j.removeSkill(codexFolder())
}
