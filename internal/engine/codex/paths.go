package codex

import (
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/util/text"
)

// fileSettings name files that Codex reads as it starts. It does not start without them.
var fileSettings = []string{"model_instructions_file", "experimental_compact_prompt_file", "model_catalog_json"}

// anchorFiles keeps the files that a config names within Codex's reach, although the config is copied out of dir.
// Their paths become absolute, and the files readable.
func anchorFiles(h *home.Home, config map[string]any, dir string) {
	for _, key := range fileSettings {
		anchor(h, config, key, dir)
	}
	for _, profile := range tablesIn(config["profiles"]) {
		anchorFiles(h, profile, dir)
	}
	for _, role := range tablesIn(config["agents"]) {
		if file := anchor(h, role, "config_file", dir); file != "" {
			openRoleFiles(h, file)
		}
	}
}

// openRoleFiles makes readable what the config of one of Codex's agent roles names. That config is read where it is.
func openRoleFiles(h *home.Home, file string) {
	// Codex itself reports a role that it cannot read.
	content, _ := text.ReadFile(file, maxSettings)
	var config map[string]any
	_ = toml.Unmarshal([]byte(content), &config)
	for _, key := range fileSettings {
		anchor(h, config, key, filepath.Dir(file))
	}
}

// anchor does that for one setting, and returns its path. It returns nothing if the table lacks the setting.
func anchor(h *home.Home, table map[string]any, key, dir string) string {
	path, _ := table[key].(string)
	if path == "" {
		return ""
	}
	path = absolute(path, dir)
	table[key] = path
	h.Read(path)
	return path
}

// absolute resolves a path as Codex does for a config in dir.
func absolute(path, dir string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return home.Real("", rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// tableAt returns the table that another holds under a key, and makes it if there is none.
func tableAt(outer map[string]any, key string) map[string]any {
	table, ok := outer[key].(map[string]any)
	if !ok {
		table = map[string]any{}
		outer[key] = table
	}
	return table
}

// tablesIn returns the tables that a table holds. Any other value holds none.
func tablesIn(value any) []map[string]any {
	outer, _ := value.(map[string]any)
	var tables []map[string]any
	for _, inner := range outer {
		if table, ok := inner.(map[string]any); ok {
			tables = append(tables, table)
		}
	}
	return tables
}
