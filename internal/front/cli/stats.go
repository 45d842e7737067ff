package cli

import (
	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/op/stats"
	"github.com/locum/locum/internal/util/text"
)

func (a *app) statsCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Show how each engine has done in your own runs",
		Long: `Show each engine's share of verified, applied and undone patches, its race wins, time and tokens.

The figures come from this project's stored runs, so a run that you discard no longer counts.
Engines that got different tasks cannot be compared by them, and a race is the fair test.`,
		Example: "  locum stats\n  locum stats --all --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			r, err := stats.Run(cmd.Context(), a.core.Ledger, a.dir, all)
			if err != nil {
				return err
			}
			for _, damage := range r.Damaged {
				a.note("locum: %s", text.Inert(damage))
			}
			return a.print(r, report.Stats(r, a.style()))
		},
	}
	cmd.Flags().BoolVarP(&all, "all", "a", false, "count every project's runs")
	return cmd
}
