package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/apply"
	"github.com/locum/locum/internal/record"
)

func (a *app) applyCommand() *cobra.Command {
	var request apply.Request
	var branch apply.Branch
	var pullRequest bool
	cmd := &cobra.Command{
		Use:   "apply ID...",
		Short: "Write patches into your files, all or nothing",
		Long: `Write runs' patches into your files, all or nothing. "locum undo" takes them back.

If your files have changed since the verdict, the patch is merged with your edits and checked again.
If they conflict, or it now breaks something, nothing is written. Several runs are first checked
together, and a part by itself. For a patch that needs review, locum shows why and asks.`,
		Example:           "  locum apply last\n  locum apply k3f9 x72m\n  locum apply last --only 'src/**'\n  locum apply last --pr",
		Args:              needsID,
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Dir = a.dir
			request.Refs = args
			if branch.Name == unnamedBranch {
				branch.Name = ""
			}
			if pullRequest {
				branch.PullRequest = &apply.PullRequest{Body: report.Markdown}
			}
			if pullRequest || cmd.Flags().Changed("branch") {
				request.Branch = &branch
			}
			return a.apply(cmd.Context(), request)
		},
	}
	f := cmd.Flags()
	f.StringArrayVar(&request.Only, "only", nil, "land only the files that match `GLOB`, or with a leading ! all others (repeatable)")
	f.Var((*branchName)(&branch.Name), "branch", "commit on a new branch, and leave your files alone (default name: locum/ID)")
	f.Lookup("branch").NoOptDefVal = unnamedBranch
	f.BoolVar(&pullRequest, "pr", false, "also push that branch, and open a pull request with gh")
	f.BoolVar(&request.NoCheck, "no-check", false, "run no check, even if your files have changed since the verdict")
	f.BoolVarP(&request.Force, "force", "f", false, "also apply a patch that failed, or several that fail together")
	f.BoolVar(&request.AllowTestChanges, "allow-test-changes", false, "apply a patch that needs review, without being asked")
	return cmd
}

// apply lands patches and prints what came of it. At a terminal, it asks what only the user can decide.
func (a *app) apply(ctx context.Context, request apply.Request) error {
	dialog := a.newApplyDialog(ctx)
	if term.IsTerminal(a.In) && term.IsTerminal(a.Err) {
		request.Ask = dialog.askReview
		request.AskSlow = dialog.askSlow
		if request.Branch != nil && request.Branch.PullRequest != nil {
			request.Branch.PullRequest.AskUncommitted = dialog.askUncommitted
		}
	}
	applied, err := apply.Run(ctx, a.core, request, dialog.show)
	dialog.stopProgress()

	o := report.Options{Style: a.style(), Rows: 12}
	shown := ""
	refusal, needsReview := errors.AsType[*apply.ReviewError](err)
	switch {
	case dialog.reviewed && (err == nil || needsReview):
	case applied.Together != nil:
		shown = report.Run(*applied.Together, o)
	case needsReview:
		shown = report.Run(refusal.Run, o)
	case applied.Check != nil && err != nil && !applied.Check.Status.BrokeNothing():
		shown = report.Run(*applied.Check, o)
	}
	if err != nil {
		return errors.Join(err, a.print(map[string]any{"error": err.Error(), "together": applied.Together, "check": applied.Check}, shown))
	}
	shown += report.Applied(applied, o.Style)
	if applied.Branch != "" && applied.PullRequest == "" {
		shown += a.suggest(report.AfterBranch(applied.Branch, applied.IDs, request.Only, applied.Uncommitted))
	}
	return a.print(applied, shown)
}

func (a *app) checkCommand() *cobra.Command {
	var req record.Request
	cmd := &cobra.Command{
		Use:   "check ID...",
		Short: "Check patches, together, on your files as they are now",
		Long: `Run the checks on a confined copy of your files as they are now, plus the runs' patches.

With several runs this proves that they work together. The runs' own records do not change,
but a run that failed its checks and passes them here can then be applied.`,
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
				// The run may be of another project than the current folder's. Discard reports a bad reference.
				r, err := a.core.Ledger.GetWhole(cmd.Context(), a.dir, ref)
				if err == nil {
					a.recoverApply(cmd.Context(), r.Project)
				}
				id, err := a.core.Ledger.Discard(cmd.Context(), a.dir, ref)
				if err != nil {
					return err
				}
				summary := map[string]any{"id": id, "discarded": true}
				what := id
				if r.Lead != nil {
					summary["members"] = r.Lead.Members
					what = fmt.Sprintf("the %s %s, with its runs", r.Lead.Kind, id)
				}
				if err := a.print(summary, "discarded "+what+"\n"); err != nil {
					return err
				}
			}
			return nil
		},
	}
}
