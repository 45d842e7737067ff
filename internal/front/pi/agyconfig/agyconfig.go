// Package agyconfig reads and writes agy-config.json, the settings that Pi users already have for agy.
package agyconfig

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

const sizeLimit = 1 << 20

// File is the path of an agy-config.json.
type File string

// In returns the file in Pi's agent folder.
func In(agentDir string) File { return File(filepath.Join(agentDir, "agy-config.json")) }

// Config is the file's content, with defaults filled in.
type Config struct {
	DefaultModel, DefaultModelCommand string
	QuotaBalancing                    bool
	SkipPermissions, ProviderBridge   bool
	// Problems say what could not be read, and what holds instead.
	Problems []string
}

// Load never fails: a permission that cannot be read is not given.
func (f File) Load() Config {
	values, err := f.read()
	if err != nil {
		return Config{Problems: []string{fmt.Sprintf("%v; until it is mended, skipPermissions and providerBridge are off", err)}}
	}
	c := Config{SkipPermissions: true, ProviderBridge: true}
	c.Problems = append(c.Problems, take(f, values, "defaultModel", &c.DefaultModel)...)
	c.Problems = append(c.Problems, take(f, values, "defaultModelCommand", &c.DefaultModelCommand)...)
	c.Problems = append(c.Problems, take(f, values, "quotaBalancing", &c.QuotaBalancing)...)
	c.Problems = append(c.Problems, take(f, values, "skipPermissions", &c.SkipPermissions)...)
	c.Problems = append(c.Problems, take(f, values, "providerBridge", &c.ProviderBridge)...)
	return c
}

// take reads a key in any letter case. A value of the wrong type counts as the zero value.
func take[T any](f File, values map[string]json.RawMessage, key string, into *T) (problems []string) {
	for spelled, raw := range values {
		if !strings.EqualFold(spelled, key) {
			continue
		}
		var value T
		if json.Unmarshal(raw, &value) != nil {
			problems = append(problems, fmt.Sprintf("%s: %s must be a %T, so it counts as %#[3]v", f, key, value))
		}
		*into = value
	}
	return problems
}

func (f File) read() (map[string]json.RawMessage, error) {
	values := map[string]json.RawMessage{}
	source, err := text.ReadFile(string(f), sizeLimit)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && strings.TrimSpace(source) == "") {
		return values, nil
	}
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(source), &values); err != nil {
		return nil, fmt.Errorf("%s is not a JSON object: %w", f, err)
	}
	if values == nil {
		return nil, fmt.Errorf("%s is not a JSON object", f)
	}
	return values, nil
}

// SaveBridge sets providerBridge and keeps the other keys. A file that cannot be read is left alone.
func (f File) SaveBridge(on bool) error {
	values, err := f.read()
	if err != nil {
		return err
	}
	for key := range values {
		if strings.EqualFold(key, "providerBridge") {
			delete(values, key)
		}
	}
	values["providerBridge"] = fmt.Append(nil, on)
	var out strings.Builder
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := errors.Join(enc.Encode(values), os.MkdirAll(filepath.Dir(string(f)), 0o700)); err != nil {
		return err
	}
	return renameio.WriteFile(dirs.Real(string(f)), []byte(out.String()), 0o600)
}
