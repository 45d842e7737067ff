package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
)

func (a *app) runCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run [flags] TASK...",
		Short: "Delegate a task, and check the patch",
		Long: `Delegate a task in a confined copy of the project, and run the project's checks on the patch.

The copy holds your uncommitted work and your dependencies. Your own files stay as they are
until you apply the patch. A TASK of "-" is read from stdin.`,
		Example: `  locum run "fix the failing test"
  locum run --engine claude --scope 'src/**' --repair 2 "add input validation"
  locum run --read-only "where is the session cookie set?"
  locum run --role reviewer --on last
  locum run --command 'gofmt -w .' --apply
  locum run --background --branch --task-file plan.md`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			req, err := a.request(cmd, &flags, args)
			if err != nil {
				return err
			}
			return a.delegate(cmd.Context(), req, flags.background)
		},
	}
	a.addRunFlags(cmd, &flags)
	return cmd
}

func (a *app) continueCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "continue [flags] ID [TASK...]",
		Short: "Carry on a run's conversation, for one cumulative patch",
		Long: `Carry on a run's conversation, on your files as they are now plus that run's work.

The new run's patch holds all the work that you have not applied yet. It keeps the earlier
run's engine, model, scope, checks and exceptions unless a flag says otherwise. Without a
TASK, the delegate is told to finish, or to fix the checks that failed.`,
		Example: `  locum continue last "also handle the empty list"
  locum continue last --model sonnet
  locum continue last --read-only=false "now make that change"`,
		Args:              needsID,
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			req, err := a.request(cmd, &flags, args[1:])
			if err != nil {
				return err
			}
			req.Continue = args[0]
			if req.Continue == "" {
				return needsID(cmd, nil)
			}
			return a.delegate(cmd.Context(), req, flags.background)
		},
	}
	a.addRunFlags(cmd, &flags)
	return cmd
}

// delegate starts a run and prints how it stands. One that needs a sign-in starts again if the user chooses one.
func (a *app) delegate(ctx context.Context, req record.Request, background bool) error {
	if err := a.offerTrust(ctx); err != nil {
		return err
	}
	r, err := a.start(ctx, req, background)
	if err != nil {
		return err
	}
	if r.Status != record.AuthRequired || !a.askSignIn(ctx, r.Engine) {
		return a.verdict(r)
	}
	if _, err := a.core.Ledger.Discard(ctx, a.dir, r.ID); err != nil {
		return err
	}
	r, err = a.start(ctx, req, background)
	if err != nil {
		return err
	}
	return a.verdict(r)
}

// start runs a request to its end, or in the background only until its snapshot is taken.
func (a *app) start(ctx context.Context, req record.Request, background bool) (record.Result, error) {
	if background {
		return a.core.Start(ctx, req)
	}
	watch, stop := a.progress()
	defer stop()
	return a.core.Run(ctx, req, watch)
}

func (a *app) superviseCommand() *cobra.Command {
	return &cobra.Command{
		Use:    run.SuperviseCommand,
		Hidden: true,
		RunE:   func(cmd *cobra.Command, _ []string) error { return a.core.Supervise(cmd.Context()) },
	}
}
