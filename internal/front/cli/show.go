package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/usage"
)

func (a *app) listCommand() *cobra.Command {
	var o ledger.ListOptions
	var statuses []string
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List this project's runs, newest first",
		Example: "  locum list\n  locum list --all --limit 0 --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.Dir = a.dir
			keep, err := withStatus(statuses)
			if err != nil {
				return err
			}
			o.Keep = keep
			list, err := a.core.Ledger.List(cmd.Context(), o)
			if err != nil {
				return err
			}
			table := "No runs yet. Start one with: " + a.style().Accent(`locum run "your task"`) + "\n"
			if len(list.Runs)+len(list.Damaged) > 0 {
				table = a.runsTable(list.Runs)
			} else if len(statuses) > 0 {
				table = "No run has that status.\n"
			}
			err = a.print(list.Runs, table)
			for _, damage := range list.Damaged {
				a.note("locum: %s", text.Inert(damage))
			}
			if list.Older > 0 {
				a.note("%s not shown: --limit 0 lists them all", text.Count(list.Older, "older run"))
			}
			return err
		},
	}
	cmd.Flags().BoolVarP(&o.All, "all", "a", false, "list every project's runs")
	cmd.Flags().IntVarP(&o.Limit, "limit", "n", 50, "list at most `N` finished runs; 0 for all")
	cmd.Flags().StringSliceVar(&statuses, "status", nil, "list only the runs with this `STATUS`, or \"live\" or \"applied\" (repeatable)")
	complete(cmd, "status", statusWords)
	return cmd
}

// runsTable words a list of runs. At a terminal, each takes one line.
func (a *app) runsTable(runs []record.Result) string {
	columns := term.Width(a.Out)
	if columns == 0 {
		return report.Runs(runs, 100, a.style())
	}
	return report.Clip(report.Runs(runs, max(columns-76, 24), a.style()), columns)
}

// statusWords returns all that --status takes.
func statusWords() []string {
	words := []string{"live", "applied"}
	for _, status := range record.Statuses() {
		words = append(words, string(status))
	}
	return words
}

// withStatus returns a filter for the runs that any of the words describes. Without words it returns nil, which keeps all.
func withStatus(words []string) (func(record.Result) bool, error) {
	if len(words) == 0 {
		return nil, nil
	}
	for _, word := range words {
		if !slices.Contains(statusWords(), word) {
			return nil, usage.Errorf("%q is not a status: use one of %s", word, strings.Join(statusWords(), ", "))
		}
	}
	return func(r record.Result) bool {
		return slices.Contains(words, string(r.Status)) ||
			(r.Status.Live() && slices.Contains(words, "live")) ||
			(!r.Applied.IsZero() && slices.Contains(words, "applied"))
	}, nil
}

func (a *app) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "show [ID]",
		Short:             "Show a run's answer and verdict",
		Example:           "  locum show last\n  locum show k3f9 --json",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeIDs,
		RunE: a.withRun(anyRun, func(ctx context.Context, r record.Result) error {
			if r.Lead != nil {
				return a.showGroup(ctx, r)
			}
			s := a.style()
			body := report.Run(r, report.Options{Style: s, Answer: math.MaxInt, Rows: 200})
			where := s.Dim(fmt.Sprintf("  confinement: %s\n  bundle: %s", r.Confinement, text.Name(r.Bundle)))
			return a.print(r.Whole(), s.Dim("Task: ")+text.Line(r.Title, 200)+"\n\n"+body+where+"\n"+a.next(r))
		}),
	}
}

func (a *app) diffCommand() *cobra.Command {
	var stat, tests bool
	cmd := &cobra.Command{
		Use:   "diff [ID [ID]]",
		Short: "Show a run's patch, or compare two",
		Long: `Show a run's patch: coloured and paged at a terminal, and byte for byte in a pipe.
For a run that is still going, it shows the work so far, and does not disturb the delegate.
With two runs, it shows what would change in going from the first one's files to the second's.

Land a patch with "locum apply", which is exact where "git apply" is not.`,
		Example:           "  locum diff last\n  locum diff last --stat\n  locum diff last --tests\n  locum diff last > fix.patch\n  locum diff k3f9 x72m",
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: a.completeIDs,
	}
	showOne := a.withRun(runWithPatch, func(ctx context.Context, r record.Result) error {
		switch {
		case r.Lead != nil:
			return ledger.HasPatch(r)
		case tests:
			return a.showTestEdits(r)
		}
		return a.core.Ledger.UseWorkSoFar(ctx, r, func(r record.Result) error { return a.showPatch(r, stat) })
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < 2:
			return showOne(cmd, args)
		case tests:
			return usage.Errorf("--tests shows the test edits of one run: name only one")
		}
		return a.compare(cmd.Context(), args, stat)
	}
	cmd.Flags().BoolVar(&stat, "stat", false, "show only the files and their counts of lines")
	cmd.Flags().BoolVar(&tests, "tests", false, "show only the edits to tests and to how they are run")
	cmd.MarkFlagsMutuallyExclusive("stat", "tests")
	return cmd
}

// showTestEdits shows the part of a run's patch that its checks took for test edits.
func (a *app) showTestEdits(r record.Result) error {
	switch {
	case r.Status.Live():
		return ledger.HasPatch(r)
	case a.json:
		return term.JSON(a.Out, map[string]any{"id": r.ID, "test_edits": append([]string{}, r.TestEdits...), "test_diff": r.TestDiff})
	case r.TestDiff == "":
		a.note("run %s has no test edits on record: it made none, or was not checked", r.ID)
		return nil
	}
	return a.pageDiff(r.TestDiff)
}

// showPatch shows a run's diff, or with stat only its files.
func (a *app) showPatch(r record.Result, stat bool) error {
	path := r.Patch
	switch {
	case r.Status.Live():
		a.note("%s", report.SoFar(r))
		// The file is gone by the time that a script could open it.
		path = nil
	case r.Patch == nil:
		a.note("%v", ledger.HasPatch(r))
	}
	if stat || a.json || r.Patch == nil {
		summary := map[string]any{"id": r.ID, "status": r.Status, "patch": path, "files": append([]record.FileStat{}, r.Files...)}
		return a.print(summary, joinLines(report.Diffstat(r.Files, len(r.Files), a.style())))
	}
	return a.pageDiff(*r.Patch)
}

// pageDiff pages a diff at a terminal, and elsewhere copies it byte for byte.
func (a *app) pageDiff(path string) error {
	diff, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("open the diff: %w", err)
	}
	defer diff.Close()
	if !term.IsTerminal(a.Out) {
		_, err := io.Copy(a.Out, diff)
		return err
	}
	return a.Page(func(w io.Writer) error { return report.Diff(w, diff, a.style()) })
}
