package install

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/tailscale/hujson"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/text"
)

func openCodeFolder() string {
	return filepath.Join(home.Real("XDG_CONFIG_HOME", ".config"), "opencode")
}

// operation is one step of a JSON Patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

const (
	openCodeServer = "/mcp/" + serverName
	// OpenCode ignores a tool's annotations, and runs it unasked unless a rule says otherwise.
	openCodeRule = "/permission/" + serverName + "_apply"
)

func installOpenCode(_ context.Context, j *Job) error {
	self, err := Self()
	if err != nil {
		return err
	}
	file, err := editOpenCode(func(doc *hujson.Value) []operation {
		var ops []operation
		for _, section := range []string{"/mcp", "/permission"} {
			if doc.Find(section) == nil {
				ops = append(ops, operation{"add", section, struct{}{}})
			}
		}
		if rules := doc.Find("/permission"); doc.Find(openCodeRule) == nil && (rules == nil || rules.Value.Kind() == '{') {
			ops = append(ops, operation{"add", openCodeRule, "ask"})
		}
		command := []string{self, "mcp"}
		if doc.Find(openCodeServer) != nil {
			return append(ops, operation{"add", openCodeServer + "/command", command})
		}
		return append(ops, operation{"add", openCodeServer, map[string]any{"type": "local", "command": command}})
	})
	if err != nil {
		return err
	}
	j.did("OpenCode starts the MCP server %s mcp, as %s now says", self, file)
	return j.addSkill(openCodeFolder())
}

func uninstallOpenCode(_ context.Context, j *Job) error {
	_, err := editOpenCode(func(doc *hujson.Value) (ops []operation) {
		for _, path := range []string{openCodeServer, openCodeRule} {
			if doc.Find(path) == nil {
				continue
			}
			if section, ok := doc.Find(filepath.Dir(path)).Value.(*hujson.Object); ok && len(section.Members) == 1 {
				path = filepath.Dir(path)
			}
			ops = append(ops, operation{Op: "remove", Path: path})
		}
		return ops
	})
	if err != nil {
		return err
	}
	j.did("OpenCode no longer starts the MCP server")
	return j.removeSkill(openCodeFolder())
}

// editOpenCode patches the user's settings, and keeps their comments and layout. OpenCode has no command that removes a server.
func editOpenCode(edit func(*hujson.Value) []operation) (file string, err error) {
	file = filepath.Join(openCodeFolder(), "opencode.json")
	if _, err := os.Stat(file + "c"); err == nil {
		file += "c"
	}
	source, err := text.ReadFile(file, 16<<20)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	if strings.TrimSpace(source) == "" {
		source = "{\n}\n"
	}
	doc, err := hujson.Parse([]byte(source))
	if err != nil {
		return file, fmt.Errorf("%s is not valid JSON, so it was left alone: %w", file, err)
	}
	ops := edit(&doc)
	if len(ops) == 0 {
		return file, nil
	}
	patch, err := json.Marshal(ops)
	if err := cmp.Or(err, doc.Patch(patch), os.MkdirAll(filepath.Dir(file), 0o755)); err != nil {
		return file, fmt.Errorf("edit %s: %w", file, err)
	}
	return file, renameio.WriteFile(config.Real(file), doc.Pack(), 0o600)
}
