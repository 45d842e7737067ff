package cli

import (
	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/run"
)

func (a *app) steerCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "steer ID TEXT...",
		Short: "Redirect a delegate while it works",
		Long: `Tell a delegate that is at work what to do differently.

It is stopped, with any command that it is running, and goes on at once with your words, its
files and its conversation. The run keeps its id and its time limit. A TEXT of "-" is read from stdin.`,
		Example:           `  locum steer last "use the existing parser, and add no dependency"`,
		Args:              needsID,
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			words, err := interruptibly(ctx, func() (string, error) { return a.task("", args[1:]) })
			if err != nil {
				return err
			}
			runs, err := a.find(ctx, anyRun, args[:1])
			if err != nil {
				return err
			}
			r := runs[0]
			if err := a.core.Steer(r, run.Direction{Text: words}); err != nil {
				return err
			}
			return a.print(r.Whole(), report.Steered(r)+"\n"+a.next(r))
		},
	}
}
