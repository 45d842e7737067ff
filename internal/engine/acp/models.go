package acp

import (
	"context"
	"errors"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/launch"
)

// Models lists those that the agent offers to a new session.
func (a *agent) Models(ctx context.Context, l launch.Launcher, o engine.Options, f engine.Freshness) (engine.ModelList, error) {
	return drive.Models(o, a.name, f, func() ([]engine.Model, error) {
		var s session
		ask := func(ctx context.Context, c *client) error {
			can, err := c.greet(ctx)
			if err == nil {
				s, err = c.open(ctx, can)
			}
			return err
		}
		conversation := drive.Open(ctx, l, o, func(ctx context.Context, t *drive.Turn) error {
			t.MayBeSilent = true
			return a.play(ctx, t, ask)
		})
		defer conversation.Close()
		if failure := conversation.Turn(ctx, engine.Prompt{}, func(record.Event) {}).Failure; failure != nil {
			return nil, failure
		}
		return s.models()
	})
}

func (s *session) models() (models []engine.Model, err error) {
	if option := s.option(sdk.SessionConfigOptionCategoryModel); option != nil {
		for _, choice := range choices(option) {
			models = append(models, engine.Model{ID: string(choice.Value), Label: choice.Name})
		}
		return models, nil
	}
	if s.Models == nil {
		return nil, errors.New("this agent does not list its models")
	}
	for _, m := range s.Models.AvailableModels {
		models = append(models, engine.Model{ID: m.ModelID, Label: m.Name})
	}
	return models, nil
}
