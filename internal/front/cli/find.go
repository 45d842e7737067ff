package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/land"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/text"
)

// lookup is one of the ledger's ways to find the run that a reference names.
type lookup func(runs *ledger.Ledger, ctx context.Context, dir, ref string) (record.Result, error)

// The two meanings of "last": the newest run, and the newest with a patch.
var (
	anyRun       lookup = (*ledger.Ledger).Get
	runWithPatch lookup = (*ledger.Ledger).GetPatch
)

// find returns the runs that the arguments name, or with none the last one.
func (a *app) find(ctx context.Context, get lookup, refs []string) ([]record.Result, error) {
	if len(refs) == 0 {
		refs = []string{"last"}
	}
	var runs []record.Result
	for _, ref := range refs {
		r, err := get(a.core.Ledger, ctx, a.dir, ref)
		if err != nil {
			return nil, err
		}
		// The run may be of another project than the current folder's.
		if a.recoverApply(ctx, r.Project) {
			r, err = get(a.core.Ledger, ctx, a.dir, r.ID)
			if err != nil {
				return nil, err
			}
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

// recoverApply finishes or rolls back an apply that was cut short in dir's project, says so, and reports whether there was one.
func (a *app) recoverApply(ctx context.Context, dir string) bool {
	note, err := land.Recover(ctx, a.core.Ledger, dir)
	if err != nil {
		note = err.Error()
	}
	if note != "" {
		a.note("locum: %s", text.Inert(note))
	}
	return note != ""
}

// completeIDs offers the project's newest runs, but for those that are already among the arguments.
// A name is offered once its start is typed, so that no run is listed twice.
func (a *app) completeIDs(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	ids := []string{"last\tthis project's newest run"}
	if err := a.open(); err != nil {
		return ids, directive
	}
	// An error only leaves no runs to offer.
	list, _ := a.core.Ledger.List(cmd.Context(), ledger.ListOptions{Dir: a.dir, Limit: 30})
	for _, r := range list.Runs {
		if !slices.Contains(args, r.ID) {
			ids = append(ids, fmt.Sprintf("%s\t%s: %s", r.ID, r.Status, text.Line(r.Title, 50)))
		}
		if r.Name != "" && typed != "" && strings.HasPrefix(r.Name, typed) && !slices.Contains(args, r.Name) {
			ids = append(ids, fmt.Sprintf("%s\t%s", r.Name, r.Status))
		}
	}
	return ids, directive
}

// needsID is for commands that change something, which never guess the run.
func needsID(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New(`name a run: its id, or "last"`)
	}
	return nil
}
