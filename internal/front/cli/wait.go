package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/usage"
)

func (a *app) waitCommand() *cobra.Command {
	var timeout config.Duration
	var all, first bool
	cmd := &cobra.Command{
		Use:   "wait [ID...]",
		Short: "Wait for runs, and print their verdicts",
		Long: `Wait for runs to end, and print their verdicts. Stopping the wait leaves them going.

The exit code is 0 if all passed, 3 if one is still going, and otherwise 1.`,
		Example:           "  locum wait last\n  locum wait --timeout 5m k3f9 x72m\n  locum wait --all",
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			runs, err := a.liveOrNamed(ctx, all || (first && len(args) == 0), args)
			if err != nil {
				return err
			}
			if timeout > 0 {
				var cancel func()
				ctx, cancel = context.WithTimeout(ctx, time.Duration(timeout))
				defer cancel()
			}
			switch {
			case first:
				return a.printVerdicts(a.asTheyEnd(ctx, runs, 1))
			case !all && (len(runs) == 1 || a.json):
				// A script that names its runs gets them back in that order.
				return a.printVerdicts(a.inTurn(ctx, runs))
			default:
				return a.printVerdicts(a.asTheyEnd(ctx, runs, len(runs)))
			}
		},
	}
	cmd.Flags().Var(&timeout, "timeout", "give up waiting after this long")
	cmd.Flags().BoolVar(&all, "all", false, "wait for every run that is going in this project")
	cmd.Flags().BoolVar(&first, "any", false, "wait only for the first to end, of those named or else of all that are going")
	cmd.MarkFlagsMutuallyExclusive("all", "any")
	return cmd
}

// liveOrNamed returns the runs that the arguments name, or with all those of the project that are going, oldest first.
func (a *app) liveOrNamed(ctx context.Context, all bool, refs []string) ([]record.Result, error) {
	if !all {
		return a.find(ctx, wholeRun, refs)
	}
	if len(refs) > 0 {
		return nil, usage.Errorf("--all takes every run that is going: give either that or ids")
	}
	list, err := a.core.Ledger.List(ctx, ledger.ListOptions{Dir: a.dir, Limit: 1, Leads: true})
	if err != nil {
		return nil, err
	}
	live := withoutMembers(lists.Filter(list.Runs, func(r record.Result) bool { return r.Status.Live() }))
	if len(live) == 0 {
		a.note("no run is going in this project")
	}
	slices.Reverse(live)
	return live, nil
}

// printVerdicts prints the verdict of each run as it comes, and returns the highest of their exit codes.
func (a *app) printVerdicts(runs iter.Seq2[record.Result, error]) error {
	var worst exitCode
	first := true
	for r, err := range runs {
		if r.Status.Live() {
			worst = exitStillGoing
		} else if err != nil {
			return err
		}
		if !first && !a.json {
			fmt.Fprintln(a.Out)
		}
		first = false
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

// inTurn waits for one run after the other.
func (a *app) inTurn(ctx context.Context, runs []record.Result) iter.Seq2[record.Result, error] {
	return func(yield func(record.Result, error) bool) {
		for _, r := range runs {
			if !yield(a.waitFor(ctx, r)) {
				return
			}
		}
	}
}

// asTheyEnd yields the first few runs to end, and meanwhile shows a row for each that is going.
// If ctx ends before, it yields runs as they then stand.
func (a *app) asTheyEnd(ctx context.Context, runs []record.Result, few int) iter.Seq2[record.Result, error] {
	type ending struct {
		run record.Result
		err error
	}
	return func(yield func(record.Result, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		var rows term.Rows
		endings := make(chan ending, len(runs))
		for _, r := range runs {
			if !r.Status.Live() {
				endings <- ending{run: r}
				continue
			}
			watch, remove := rows.Add(r)
			go func() {
				ended, err := a.core.Ledger.Wait(ctx, r.ID, watch)
				remove()
				endings <- ending{ended, err}
			}()
		}
		for range min(few, len(runs)) {
			hide := func() {}
			if !a.quiet {
				hide = rows.Show(a.Err)
			}
			next := <-endings
			hide()
			if !yield(next.run, next.err) {
				return
			}
		}
	}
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
	var all bool
	cmd := &cobra.Command{
		Use:     "cancel ID...",
		Short:   "Stop runs, and keep their partial patches",
		Example: "  locum cancel last\n  locum cancel --all",
		Args: func(cmd *cobra.Command, args []string) error {
			if all {
				return nil
			}
			return needsID(cmd, args)
		},
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			runs, err := a.liveOrNamed(cmd.Context(), all, args)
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
	cmd.Flags().BoolVar(&all, "all", false, "stop every run that is going in this project")
	return cmd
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
	if r.Lead != nil {
		return a.showGroup(ctx, r)
	}
	return a.print(r.Whole(), report.Run(r, report.Options{Style: a.style(), Rows: 12})+a.next(r))
}
