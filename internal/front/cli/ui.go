package cli

import (
	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/front/tui"
	"github.com/locum/locum/internal/util/usage"
)

func (a *app) uiCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Watch, review and apply runs on one screen",
		Long: `Show this project's runs on one screen, with those that need you first.

Open a run for its verdict, activity, answer, tests and diff. From there you can apply it, or
comment on lines and send the comments back. "?" lists the keys. Quitting leaves runs going.`,
		Example: "  locum ui\n  locum ui --all",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.json || !term.CanDraw(a.Streams) {
				return usage.Errorf(`the screen needs a terminal, and prints no JSON: use "locum list", "locum wait --all" and "locum show"`)
			}
			a.recoverApply(cmd.Context(), a.dir)
			return tui.Run(cmd.Context(), tui.Options{Core: a.core, Streams: a.Streams, Dir: a.dir, All: all})
		},
	}
	cmd.Flags().BoolVarP(&all, "all", "a", false, "show every project's runs")
	return cmd
}
