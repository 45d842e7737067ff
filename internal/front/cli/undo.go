package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/op/undo"
)

func (a *app) undoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "undo [ID]",
		Short: "Take an apply back, all or nothing",
		Long: `Take back the newest apply of a run, or without an ID this project's newest apply.

Your files become exactly what they were, and edits that you have made since are kept. If those
conflict, the files are named and nothing is written. An undone run can be applied again.`,
		Example:           "  locum undo\n  locum undo k3f9",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			ref := ""
			if len(args) > 0 {
				ref = args[0]
			}
			undone, err := undo.Run(cmd.Context(), a.core.Ledger, a.dir, ref)
			if err != nil {
				return errors.Join(err, a.print(map[string]any{"error": err.Error()}, ""))
			}
			return a.print(undone, report.Undone(undone, a.style()))
		},
	}
}
