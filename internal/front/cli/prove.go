package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/usage"
)

func (a *app) proveCommand() *cobra.Command {
	var req record.Request
	var markdown bool
	cmd := &cobra.Command{
		Use:   "prove [--base REF]",
		Short: "Judge your own changes, or a branch, as a delegate's patch",
		Long: `Give your own changes the verdict that a delegate's patch gets.

The changes are all that your files have gained since the merge base of HEAD and REF: committed,
staged, unstaged and untracked. The checks and the project's settings come from that merge base.
Your files, index and refs stay as they are.`,
		Example: `  locum prove
  locum prove --base main
  locum prove --base origin/main --markdown`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.prove(cmd.Context(), req, markdown) },
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&req.Against, "base", "HEAD", "compare with the merge base of HEAD and `REF`")
	f.BoolVar(&markdown, "markdown", false, "print a summary for a pull request")
	f.StringArrayVar(&req.Scope, "scope", nil, "a path or `GLOB` that the changes may reach (repeatable; default: anywhere)")
	addCheckFlag(f, &req)
	addWaiverFlags(f, &req.Consent)
	addExceptionFlags(f, &req.Exceptions)
	return cmd
}

func (a *app) prove(ctx context.Context, req record.Request, markdown bool) error {
	if markdown && a.json {
		return usage.Errorf("--markdown and --json contradict each other: keep one")
	}
	if req.Against == "" {
		return usage.Errorf("--base is empty: name a branch or a commit")
	}
	req.Dir = a.dir
	r, err := a.start(ctx, req, false)
	if err != nil {
		return err
	}
	if markdown {
		return a.printOutcome(r.Whole(), report.Markdown(r), r.Error == nil)
	}
	return a.verdict(r)
}
