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
			return a.waitForAll(ctx, runs)
		},
	}
	cmd.Flags().Var(&timeout, "timeout", "give up waiting after this long")
	return cmd
}

// waitForAll prints each run's verdict in turn, and returns the highest of their exit codes.
func (a *app) waitForAll(ctx context.Context, runs []record.Result) error {
	var worst exitCode
	for i, r := range runs {
		r, err := a.waitFor(ctx, r)
		if r.Status.Live() {
			worst = exitStillGoing
		} else if err != nil {
			return err
		}
		if i > 0 && !a.json {
			fmt.Fprintln(a.Out)
		}
		err = a.verdict(r)
		if errors.Is(err, exitFailed) {
			worst = max(worst, exitFailed)
		} else if err != nil {
			return err
		}
	}
	if worst != 0 {
		return worst
	}
	return nil
}

// waitFor shows a run's progress until it is over or ctx ends, and returns the run as it then stands.
func (a *app) waitFor(ctx context.Context, r record.Result) (record.Result, error) {
	if !r.Status.Live() {
		return r, nil
	}
	watch, stop := a.progress()
	defer stop()
	return a.core.Ledger.Wait(ctx, r.ID, watch)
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
				// If this fails, so does the cancel below, which reports it.
				_ = a.core.Ledger.AskToStop(r.ID)
			}
			for _, r := range runs {
				if err := a.cancel(cmd.Context(), r); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

// cancel stops a run if it is still going, and prints how it ended.
func (a *app) cancel(ctx context.Context, r record.Result) error {
	if r.Status.Live() {
		var err error
		r, err = a.core.Ledger.Cancel(ctx, r.ID)
		if err != nil {
			return err
		}
	} else {
		a.note("run %s was already over", r.ID)
	}
	return a.print(r.Whole(), report.Run(r, report.Options{Style: a.style(), Rows: 12})+a.next(r))
}
