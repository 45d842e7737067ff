package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/op/catalog"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// question completes a command that asks an engine about itself. ask returns the engine's name.
func (a *app) question(cmd *cobra.Command, ask func(context.Context, catalog.Question) (string, error)) *cobra.Command {
	q := catalog.Question{Freshness: engine.Fresh}
	a.addEngineFlag(cmd, &q.Engine)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		q.Dir = a.dir
		if len(args) > 0 {
			q.Model = args[0]
		}
		name, err := ask(cmd.Context(), q)
		failure, ok := errors.AsType[*engine.Failure](err)
		if !ok || failure.Status != record.AuthRequired {
			return err
		}
		if a.askSignIn(cmd.Context(), name) {
			_, err = ask(cmd.Context(), q)
		}
		return err
	}
	return cmd
}

func (a *app) modelsCommand() *cobra.Command {
	return a.question(&cobra.Command{
		Use:     "models",
		Short:   "List an engine's models and their aliases",
		Example: "  locum models\n  locum models --engine pi",
		Args:    cobra.NoArgs,
	}, func(ctx context.Context, q catalog.Question) (string, error) {
		name, list, err := catalog.Models(ctx, a.core, q)
		if err != nil {
			return name, err
		}
		return name, a.print(struct {
			Engine string `json:"engine"`
			engine.ModelList
		}{name, list}, report.Models(list, a.style()))
	})
}

func (a *app) agentsCommand() *cobra.Command {
	return a.question(&cobra.Command{
		Use:     "agents",
		Short:   "List an engine's own agents, for --agent",
		Example: "  locum agents",
		Args:    cobra.NoArgs,
	}, func(ctx context.Context, q catalog.Question) (string, error) {
		name, agents, err := catalog.Agents(ctx, a.core, q)
		if err != nil {
			return name, err
		}
		if len(agents) == 0 {
			a.note("%s has no custom agents", name)
		}
		var rows [][]string
		for _, agent := range agents {
			rows = append(rows, []string{text.Name(agent)})
		}
		return name, a.print(map[string]any{"engine": name, "agents": append([]string{}, agents...)}, report.Table(rows))
	})
}

func (a *app) quotaCommand() *cobra.Command {
	return a.question(&cobra.Command{
		Use:     "quota [MODEL]",
		Short:   "Show how much quota is left, and when it resets",
		Example: "  locum quota\n  locum quota sonnet",
		Args:    cobra.MaximumNArgs(1),
	}, func(ctx context.Context, q catalog.Question) (string, error) {
		name, quota, err := catalog.Quota(ctx, a.core, q)
		if err != nil {
			return name, err
		}
		return name, a.print(struct {
			Engine string `json:"engine"`
			engine.Quota
		}{name, quota}, report.Quota(quota, a.style()))
	})
}
