package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/land"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/text"
)

func (a *app) style() term.Style { return term.StyleFor(a.Out) }

// print prints value with --json, and otherwise its wording.
func (a *app) print(value any, wording string) error {
	if a.json {
		return term.JSON(a.Out, value)
	}
	_, err := fmt.Fprint(a.Out, wording)
	return err
}

// note tells the user something that is not a result.
func (a *app) note(format string, args ...any) {
	fmt.Fprintln(a.Err, term.StyleFor(a.Err).Dim(fmt.Sprintf(format, args...)))
}

func (a *app) progress() (watch record.Watcher, stop func()) {
	if a.quiet {
		return nil, func() {}
	}
	return term.Progress(a.Err)
}

// verdict prints how a run stands, and returns the exit code that goes with it.
func (a *app) verdict(r record.Result) error {
	o := report.Options{Style: a.style(), Answer: 2000, Rows: 12}
	// Without a patch, the answer is the result.
	if r.Patch == nil {
		o.Answer = 64 << 10
	}
	if err := a.print(r.Whole(), report.Run(r, o)+a.next(r)); err != nil {
		return err
	}
	if r.Error != nil {
		return exitFailed
	}
	return nil
}

func (a *app) next(r record.Result) string {
	commands := report.Next(r)
	if len(commands) == 0 || r.Hidden {
		return ""
	}
	for i, c := range commands {
		commands[i] = a.style().Accent(c)
	}
	return "\nNext: " + strings.Join(commands, a.style().Dim("  or  ")) + "\n"
}

// lookup is one of the ledger's ways to find the run that a reference names.
type lookup func(runs *ledger.Ledger, ctx context.Context, dir, ref string) (record.Result, error)

// The two meanings of "last": the newest run, and the newest with a patch.
var (
	anyRun       lookup = (*ledger.Ledger).Get
	runWithPatch lookup = (*ledger.Ledger).GetPatch
)

// find returns the runs that the arguments name, or with none the last one.
func (a *app) find(ctx context.Context, get lookup, refs []string) ([]record.Result, error) {
	a.recoverApply(ctx)
	if len(refs) == 0 {
		refs = []string{"last"}
	}
	var runs []record.Result
	for _, ref := range refs {
		r, err := get(a.core.Ledger, ctx, a.dir, ref)
		if err != nil {
			return nil, err
		}
		runs = append(runs, r)
	}
	return runs, nil
}

// withRun is the body of a command that takes one run.
func (a *app) withRun(get lookup, do func(context.Context, record.Result) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		runs, err := a.find(cmd.Context(), get, args)
		if err != nil {
			return err
		}
		return do(cmd.Context(), runs[0])
	}
}

// recoverApply finishes or rolls back an apply that was cut short, and says so.
func (a *app) recoverApply(ctx context.Context) {
	if note, err := land.Recover(ctx, a.core.Ledger, a.dir); err != nil {
		a.note("locum: %s", text.Inert(err.Error()))
	} else if note != "" {
		a.note("locum: %s", note)
	}
}

func (a *app) completeIDs(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	ids := []string{"last\tthis project's newest run"}
	if a.open() == nil {
		list, _ := a.core.Ledger.List(cmd.Context(), ledger.ListOptions{Dir: a.dir, Limit: 30}) // no runs to offer
		for _, r := range list.Runs {
			if !slices.Contains(args, r.ID) {
				ids = append(ids, fmt.Sprintf("%s\t%s: %s", r.ID, r.Status, text.Line(r.Title, 50)))
			}
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// needsID is for commands that change something, which never guess the run.
func needsID(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("name a run: its id, or \"last\"")
	}
	return nil
}
