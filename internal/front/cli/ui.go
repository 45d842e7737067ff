package cli

import (
	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/front/tui"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/usage"
)

func (a *app) uiCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "ui [ID]",
		Short: "Watch, review and apply runs on one screen",
		Long: `Show this project's runs on one screen, with those that need you first. An ID opens that run.

Open a run for its verdict, activity, answer, tests and diff. From there you can apply it, or
comment on lines and send the comments back. "?" lists the keys. Quitting leaves runs going.`,
		Example:           "  locum ui\n  locum ui last\n  locum ui --all",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if a.json || !term.CanDraw(a.Streams) {
				return usage.Errorf(`the screen needs a terminal, and prints no JSON: use "locum list", "locum wait --all" and "locum show"`)
			}
			options := tui.Options{Core: a.core, Streams: a.Streams, Dir: a.dir, All: all}
			if len(args) > 0 {
				runs, err := a.find(cmd.Context(), anyRun, args)
				if err != nil {
					return err
				}
				options.Open = &runs[0]
				if ledger.Here(a.dir, runs[0]) != nil {
					options.Dir = runs[0].Project
				}
			}
			return tui.Run(cmd.Context(), options)
		},
	}
	cmd.Flags().BoolVarP(&all, "all", "a", false, "show every project's runs")
	return cmd
}
