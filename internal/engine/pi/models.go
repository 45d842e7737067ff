package pi

import (
	"context"
	"strings"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/home"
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

// FindModel starts Pi as a turn would, and asks it for its state in place of a prompt.
func (a agent) FindModel(ctx context.Context, l launch.Launcher, o engine.Options) (string, error) {
	c, err := a.command(o, append([]string{"--mode", "rpc", "--no-session"}, drive.Flag("--model", o.Model)...)...)
	if err != nil {
		return "", err
	}
	c.Stdin = strings.NewReader(`{"type":"get_state"}` + "\n")
	output, err := drive.Output(ctx, l, c)
	if err != nil && o.ProjectHooks && ctx.Err() == nil {
		// The model may come from one of the project's extensions, which only the turn loads.
		return "", nil
	}
	if err != nil {
		return "", failures.Classify(err.Error())
	}
	for line := range strings.Lines(output) {
		var answer struct {
			Data struct{ Model struct{ Provider, ID string } }
		}
		home.PeekText(line, &answer)
		if model := answer.Data.Model; model.Provider != "" {
			return model.Provider + "/" + model.ID, nil
		}
	}
	return "", nil
}
