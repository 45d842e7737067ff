package install

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/integrations/pi"
	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/op/install/owned"
	"github.com/locum/locum/internal/util/text"
)

// PiFolder is Pi's agent folder.
func PiFolder() string {
	cwd, _ := os.Getwd() // only a relative PI_CODING_AGENT_DIR needs it
	return config.Expand(cwd, cmp.Or(os.Getenv("PI_CODING_AGENT_DIR"), "~/.pi/agent"))
}

// piExtension is a folder that Pi loads without being told to, so its settings stay untouched.
func piExtension() string { return filepath.Join(PiFolder(), "extensions", serverName) }

func installPi(_ context.Context, j *Job) error {
	self, err := Self()
	if err != nil {
		return err
	}
	files, err := owned.Collect(pi.Files, ".")
	if err != nil {
		return err
	}
	files[pi.PathFile] = self + "\n"
	if err := j.place("Pi extension", piExtension(), files); err != nil {
		return err
	}
	j.did("start Pi or /reload it; to use agy, run /agy setup there")
	for _, source := range piRivals() {
		j.Warnings = append(j.Warnings, "the Pi package "+source+" also provides /agy: remove it with \"pi remove "+source+"\"")
	}
	return nil
}

func uninstallPi(_ context.Context, j *Job) error { return j.place("Pi extension", piExtension(), nil) }

// piRivals returns the user's packages that are known to register /agy. The extension notices any other when Pi starts.
func piRivals() (sources []string) {
	var settings struct{ Packages []any }
	source, _ := text.ReadFile(filepath.Join(PiFolder(), "settings.json"), 16<<20)
	_ = json.Unmarshal([]byte(source), &settings) // what Pi cannot read loads no package
	for _, entry := range settings.Packages {
		if filtered, ok := entry.(map[string]any); ok {
			entry = filtered["source"]
		}
		name, _ := entry.(string)
		if slices.ContainsFunc([]string{"pi-agy", "pi-antigravity-bridge"}, func(rival string) bool { return strings.Contains(strings.ToLower(name), rival) }) {
			sources = append(sources, name)
		}
	}
	return sources
}
