package acp

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/locum/locum/internal/util/text"
)

// configure chooses the model, the effort and the agent, which ACP calls a mode.
func (c *client) configure(ctx context.Context, s session) error {
	o := c.turn.Options
	if c.agent.modelByFlag {
		o.Model = ""
	}
	// The model comes first, because the efforts on offer depend on it.
	for _, choice := range []struct {
		category    sdk.SessionConfigOptionCategory
		flag, value string
	}{
		{sdk.SessionConfigOptionCategoryModel, "model", o.Model},
		{sdk.SessionConfigOptionCategoryThoughtLevel, "effort", o.Effort},
		{sdk.SessionConfigOptionCategoryMode, "agent", o.Agent},
	} {
		if choice.value == "" {
			continue
		}
		if err := c.choose(ctx, &s, choice.category, choice.flag, choice.value); err != nil {
			return err
		}
	}
	c.locked(func() { c.turn.Model = cmp.Or(s.currentModel(), c.turn.Model) })
	return nil
}

func (c *client) choose(ctx context.Context, s *session, category sdk.SessionConfigOptionCategory, flag, value string) error {
	option := s.option(category)
	switch {
	case option != nil:
		var offered []string
		for _, choice := range choices(option) {
			offered = append(offered, string(choice.Value))
		}
		if !slices.Contains(offered, value) {
			return fmt.Errorf("%s has no %s %q; it offers %s", c.agent.name, flag, value, text.List(offered, 12))
		}
		response, err := sdk.SendRequest[session](c.conn, ctx, sdk.AgentMethodSessionSetConfigOption, sdk.SetSessionConfigOptionRequest{
			ValueId: &sdk.SetSessionConfigOptionValueId{SessionId: s.SessionID, ConfigId: option.Id, Value: sdk.SessionConfigValueId(value)},
		})
		s.ConfigOptions = response.ConfigOptions
		return err
	case category == sdk.SessionConfigOptionCategoryMode && s.Modes != nil:
		return c.send(ctx, sdk.AgentMethodSessionSetMode, sdk.SetSessionModeRequest{SessionId: s.SessionID, ModeId: sdk.SessionModeId(value)})
	case category == sdk.SessionConfigOptionCategoryModel && s.Models != nil:
		s.Models.CurrentModelID = value
		return c.send(ctx, "session/set_model", map[string]any{"sessionId": s.SessionID, "modelId": value})
	default:
		return fmt.Errorf("%s offers no choice of %s here; leave out --%[2]s", c.agent.name, flag)
	}
}

func (s *session) option(category sdk.SessionConfigOptionCategory) *sdk.SessionConfigOptionSelect {
	for _, option := range s.ConfigOptions {
		if o := option.Select; o != nil && o.Category != nil && *o.Category == category {
			return o
		}
	}
	return nil
}

func choices(option *sdk.SessionConfigOptionSelect) (all []sdk.SessionConfigSelectOption) {
	if flat := option.Options.Ungrouped; flat != nil {
		return *flat
	}
	if groups := option.Options.Grouped; groups != nil {
		for _, group := range *groups {
			all = append(all, group.Options...)
		}
	}
	return all
}
