package drive

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/util/launch"
)

// Models returns what ask lists, and keeps it in o.Cache for callers that may start no process.
// The lists follow the user's own settings, so everyone else gets a fresh one.
func Models(o engine.Options, name string, f engine.Freshness, ask func() ([]engine.Model, error)) (engine.ModelList, error) {
	file := filepath.Join(o.Cache, name+"-models.json")
	if f == engine.CacheOnly {
		var list engine.ModelList
		if data, err := os.ReadFile(file); err == nil && o.Cache != "" {
			_ = json.Unmarshal(data, &list) // A damaged cache is an empty one.
		}
		list.Unverified = name + " was not asked"
		return list, nil
	}
	models, err := ask()
	if err != nil {
		return engine.ModelList{}, err
	}
	list := engine.ModelList{Models: models, Fetched: time.Now()}
	if data, err := json.Marshal(list); err == nil && os.MkdirAll(o.Cache, 0o700) == nil {
		_ = renameio.WriteFile(file, data, 0o600) // The list is good without its cache.
	}
	return list, nil
}

// Output runs c and returns what it printed.
func Output(ctx context.Context, l launch.Launcher, c launch.Command) (string, error) {
	var stdout, stderr Clipped
	c.Stdout, c.Stderr = &stdout, &stderr
	code, err := launch.Run(ctx, l, c)
	if err == nil && code != 0 {
		err = errors.New(Exit{code, stderr.Tail()}.String())
	}
	return stdout.String(), err
}
