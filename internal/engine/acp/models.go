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
		s, err := a.trialSession(ctx, l, o)
		if err != nil {
			return nil, err
		}
		return s.models()
	})
}

// FindModel returns the model that was asked for, or else the one with which the agent starts a new session.
func (a *agent) FindModel(ctx context.Context, l launch.Launcher, o engine.Options) (string, error) {
	if o.Model != "" {
		return o.Model, nil
	}
	s, err := a.trialSession(ctx, l, o)
	return s.currentModel(), err
}

// trialSession opens a new session, and ends it without a prompt.
func (a *agent) trialSession(ctx context.Context, l launch.Launcher, o engine.Options) (session, error) {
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
		return session{}, failure
	}
	return s, nil
}

// currentModel is empty if the agent does not say.
func (s *session) currentModel() string {
	if option := s.option(sdk.SessionConfigOptionCategoryModel); option != nil {
		return string(option.CurrentValue)
	}
	if s.Models != nil {
		return s.Models.CurrentModelID
	}
	return ""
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
