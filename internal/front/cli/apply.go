package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/apply"
	"github.com/locum/locum/internal/record"
)

func (a *app) applyCommand() *cobra.Command {
	var request apply.Request
	cmd := &cobra.Command{
		Use:   "apply ID...",
		Short: "Write patches into your files, all or nothing",
		Long: `Write runs' patches into your files, all or nothing.

Where you have edited a file since, the patch is merged with your edits. If they conflict, the
files are named and nothing is written. Several runs are first checked together.
For a patch that needs review, locum shows why and asks.`,
		Example:           "  locum apply last\n  locum apply k3f9 x72m",
		Args:              needsID,
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Dir = a.dir
			request.Refs = args
			return a.apply(cmd.Context(), request)
		},
	}
	cmd.Flags().BoolVarP(&request.Force, "force", "f", false, "also apply a patch that failed, or several that fail together")
	cmd.Flags().BoolVar(&request.AllowTestChanges, "allow-test-changes", false, "apply a patch that needs review, without being asked")
	return cmd
}

// apply lands patches and prints what came of it. At a terminal, it asks about those that need review.
func (a *app) apply(ctx context.Context, request apply.Request) error {
	watch, stop := a.progress()
	stop = sync.OnceFunc(stop)
	asked := false
	if term.IsTerminal(a.In) && term.IsTerminal(a.Err) {
		request.Ask = func(doubted []record.Result) bool {
			stop()
			asked = true
			return a.askReview(ctx, doubted)
		}
	}
	applied, err := apply.Run(ctx, a.core, request, watch)
	stop()

	o := report.Options{Style: a.style(), Rows: 12}
	shown := ""
	refusal, needsReview := errors.AsType[*apply.ReviewError](err)
	switch {
	case asked:
	case applied.Together != nil:
		shown = report.Run(*applied.Together, o)
	case needsReview:
		shown = report.Run(refusal.Run, o)
	}
	if err != nil {
		return errors.Join(err, a.print(map[string]any{"error": err.Error(), "together": applied.Together}, shown))
	}
	return a.print(applied, shown+report.Applied(applied, o.Style))
}

// askReview shows why runs need review, and reports whether the user wants them applied. Anything but a yes is a no.
func (a *app) askReview(ctx context.Context, doubted []record.Result) bool {
	style := term.StyleFor(a.Err)
	for _, r := range doubted {
		fmt.Fprintln(a.Err, report.Run(r, report.Options{Style: style, Rows: 30}))
	}
	fmt.Fprint(a.Err, style.Bold("Is this what you want? Apply it [y/N] "))
	answer := strings.ToLower(a.readLine(ctx))
	return answer == "y" || answer == "yes"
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
