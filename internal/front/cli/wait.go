package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/record"
)

func (a *app) waitCommand() *cobra.Command {
	var timeout config.Duration
	cmd := &cobra.Command{
		Use:   "wait [ID...]",
		Short: "Wait for runs, and print their verdicts",
		Long: `Wait for runs to end, and print their verdicts. Stopping the wait leaves them going.

The exit code is 0 if all passed, 3 if one is still going, and otherwise 1.`,
		Example:           "  locum wait last\n  locum wait --timeout 5m k3f9 x72m",
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			runs, err := a.find(ctx, anyRun, args)
			if err != nil {
				return err
			}
			if timeout > 0 {
				var cancel func()
				ctx, cancel = context.WithTimeout(ctx, time.Duration(timeout))
				defer cancel()
			}
			var worst exitCode
			for i, r := range runs {
				if r.Status.Live() {
					watch, stop := a.progress()
					r, err = a.core.Ledger.Wait(ctx, r.ID, watch)
					stop()
					if r.Status.Live() {
						worst = exitStillRun
					} else if err != nil {
						return err
					}
				}
				if i > 0 && !a.json {
					fmt.Fprintln(a.Out)
				}
				if err := a.verdict(r); errors.Is(err, exitFailed) {
					worst = max(worst, exitFailed)
				} else if err != nil {
					return err
				}
			}
			if worst != 0 {
				return worst
			}
			return nil
		},
	}
	cmd.Flags().Var(&timeout, "timeout", "give up waiting after this long")
	return cmd
}

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "cancel ID...",
		Short:             "Stop runs, and keep their partial patches",
		Example:           "  locum cancel last",
		Args:              needsID,
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			runs, err := a.find(cmd.Context(), anyRun, args)
			if err != nil {
				return err
			}
			// A run that waits for another must hear first, or it would start as that one stops.
			newest := slices.SortedFunc(slices.Values(runs), func(a, b record.Result) int { return b.Started.Compare(a.Started) })
			for _, r := range newest {
				_ = a.core.Ledger.AskToStop(r.ID) // the Cancel below would fail alike
			}
			for _, r := range runs {
				if !r.Status.Live() {
					a.note("run %s was already over", r.ID)
				} else if r, err = a.core.Ledger.Cancel(cmd.Context(), r.ID); err != nil {
					return err
				}
				if err := a.print(r.Whole(), report.Run(r, report.Options{Style: a.style(), Rows: 12})+a.next(r)); err != nil {
					return err
				}
			}
			return nil
		},
	}
}
