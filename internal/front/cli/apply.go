package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/op/apply"
	"github.com/locum/locum/internal/record"
)

func (a *app) applyCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "apply ID...",
		Short: "Write patches into your files, all or nothing",
		Long: `Write runs' patches into your files, all or nothing.

Where you have edited a file since, the patch is merged with your edits. If they conflict, the
files are named and nothing is written. Several runs are first checked together.`,
		Example:           "  locum apply last\n  locum apply k3f9 x72m",
		Args:              needsID,
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			watch, stop := a.progress()
			applied, err := apply.Run(cmd.Context(), a.core, apply.Request{Dir: a.dir, Refs: args, Force: force}, watch)
			stop()
			together := ""
			if applied.Together != nil {
				together = report.Run(*applied.Together, report.Options{Style: a.style(), Rows: 12})
			}
			if err != nil {
				return errors.Join(err, a.print(map[string]any{"error": err.Error(), "together": applied.Together}, together))
			}
			return a.print(applied, together+report.Applied(applied, a.style()))
		},
	}
	cmd.Flags().BoolVarP(&force, "force", "f", false, "also apply a patch that is not patch_ready, or several that fail together")
	return cmd
}

func (a *app) checkCommand() *cobra.Command {
	var req record.Request
	cmd := &cobra.Command{
		Use:   "check ID...",
		Short: "Check patches, together, on your files as they are now",
		Long: `Run the checks on a confined copy of your files as they are now, plus the runs' patches.

With several runs this proves that they work together. The runs' own verdicts do not change.`,
		Example:           "  locum check last\n  locum check k3f9 x72m --check 'make e2e'",
		Args:              needsID,
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			req.Dir = a.dir
			req.Combine = args
			watch, stop := a.progress()
			r, err := a.core.Check(cmd.Context(), req, watch)
			stop()
			if err != nil {
				return err
			}
			return a.verdict(r)
		},
	}
	addCheckFlag(cmd.Flags(), &req)
	addWaiverFlags(cmd.Flags(), &req.Consent)
	addExceptionFlags(cmd.Flags(), &req.Exceptions)
	return cmd
}

func (a *app) discardCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "discard ID...",
		Short:             "Delete runs and their patches",
		Example:           "  locum discard last",
		Args:              needsID,
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, ref := range args {
				id, err := a.core.Ledger.Discard(cmd.Context(), a.dir, ref)
				if err != nil {
					return err
				}
				if err := a.print(map[string]any{"id": id, "discarded": true}, "discarded "+id+"\n"); err != nil {
					return err
				}
			}
			return nil
		},
	}
}
