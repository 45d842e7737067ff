package role

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/yamlfile"
)

// ModelOn returns the model that r has on one engine alone, or "": that of the nearest .godotmaker/config.yaml,
// or else of Pi's agent file. It is an error if that config cannot work on the engine.
func (l Library) ModelOn(engine string, r Role) (model string, err error) {
	if engine == "pi" {
		model = r.PiModel
	}
	for _, base := range slices.Backward(l.folders()) {
		var settings godotMaker
		file := filepath.Join(l.Root, base, ".godotmaker", "config.yaml")
		if err := yamlfile.Read(file, &settings); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return "", err
		}
		configured, err := settings.model(engine, r.Name)
		if err != nil {
			return "", fmt.Errorf("%s: %w", file, err)
		}
		return cmp.Or(configured, model), nil
	}
	return model, nil
}

// godotMaker is another tool's config, so most of its keys mean nothing here.
type godotMaker map[string]any

func (g godotMaker) get(key string) string {
	value, _ := g[key].(string)
	return strings.TrimSpace(value)
}

func (g godotMaker) model(engine, role string) (string, error) {
	if engine == "pi" {
		if err := g.worksOnPi(); err != nil {
			return "", err
		}
	} else if agent := strings.TrimSuffix(strings.ToLower(g.get("agent")), "-code"); engine == "command" || (agent != "" && agent != engine) {
		return "", nil // its models are another agent's
	}
	model := named(g.get(strings.ReplaceAll(strings.TrimPrefix(role, "gdd-"), "-", "_") + "_model"))
	return model, checkModel(model)
}

func (g godotMaker) worksOnPi() error {
	var faults []string
	for _, key := range [][2]string{
		{"asset_image_model", "codex, gemini:<model>, openai:<model>, grok:<model> or wan:<model>"},
		{"vqa_model", "codex, gemini:<model> or openai:<model>"},
	} {
		if strings.EqualFold(g.get(key[0]), "native") {
			faults = append(faults, fmt.Sprintf("%s cannot be native on Pi: use %s", key[0], key[1]))
		}
	}
	if len(faults) > 0 {
		return errors.New(strings.Join(faults, "; "))
	}
	return nil
}
