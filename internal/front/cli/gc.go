package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/op/gc"
)

func (a *app) gcCommand() *cobra.Command {
	var o gc.Options
	var age config.Duration
	cmd := &cobra.Command{
		Use:   "gc",
		Short: "Free the disk space of idle workspaces and caches",
		Long: `Delete every project's idle workspaces and caches, and show what that frees.

The next run in each project starts cold. You rarely need this: locum keeps them under
disk_limit by itself. A patch that you have not applied is never deleted, but for one case:
with --runs, the other candidates of an old race go with the one that you applied.`,
		Example: "  locum gc --dry-run\n  locum gc --runs 720h",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.Runs = time.Duration(age)
			freed, err := gc.Run(cmd.Context(), a.core.Ledger, o)
			var total int64
			var rows [][]string
			for _, g := range freed {
				total += g.Bytes
				rows = append(rows, []string{g.Kind, g.Name, humanize.Bytes(uint64(g.Bytes))})
			}
			verb := "freed"
			if o.DryRun {
				verb = "would free"
			}
			summary := map[string]any{"freed": freed, "bytes": total, "dry_run": o.DryRun}
			wording := fmt.Sprintf("%s%s %s\n", report.Table(rows), verb, humanize.Bytes(uint64(total)))
			// What was freed is reported even if something else could not be.
			return errors.Join(err, a.print(summary, wording))
		},
	}
	cmd.Flags().BoolVarP(&o.DryRun, "dry-run", "n", false, "only show what would be freed")
	cmd.Flags().Var(&age, "runs", "also delete runs older than this that are applied or have no patch")
	return cmd
}
