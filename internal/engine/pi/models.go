package pi

import (
	"context"
	"strings"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/util/launch"
)

// Models lists the models for which Pi has a login.
func (a agent) Models(ctx context.Context, l launch.Launcher, o engine.Options, f engine.Freshness) (engine.ModelList, error) {
	return drive.Models(o, a.Name(), f, func() ([]engine.Model, error) {
		c, err := a.command(o, "--list-models")
		if err != nil {
			return nil, err
		}
		table, err := drive.Output(ctx, l, c)
		if err != nil {
			return nil, failures.Classify(err.Error())
		}
		var models []engine.Model
		inTable := false
		for line := range strings.Lines(table) {
			row := strings.Fields(line)
			if inTable && len(row) >= 2 {
				models = append(models, engine.Model{ID: row[0] + "/" + row[1], Label: row[1]})
			}
			inTable = inTable || strings.HasPrefix(line, "provider ")
		}
		if len(models) == 0 {
			return nil, failures.Classify(strings.TrimSpace(table))
		}
		return models, nil
	})
}
