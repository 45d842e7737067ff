package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/crew"
	"github.com/locum/locum/internal/op/team"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

func (a *app) teamCommand() *cobra.Command {
	var flags runFlags
	var req team.Request
	cmd := &cobra.Command{
		Use:   "team [flags] GOAL...",
		Short: "Split a goal among parallel workers, for one checked and reviewed patch",
		Long: `Have a decomposer split a goal into tasks, workers do them in parallel, and the combined
patch checked and reviewed.

The plan is a YAML file that you can read, edit or supply. The same command again redoes only
the tasks that are missing, or that you edited. The flags for the delegate, its limits and its
exceptions go to every run. --scope, --check, --apply and --branch are for the combined patch.`,
		Example: `  locum team "add CSV import and export, with tests"
  locum team --plan-only "move to the new logger" > plan.yaml
  locum team --plan plan.yaml --branch
  locum apply last`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			req.Run, err = a.request(cmd, &flags, args)
			if err != nil {
				return err
			}
			if flags.background {
				return a.backgroundTeam(cmd.Context(), req)
			}
			return a.team(cmd.Context(), req)
		},
	}
	f := cmd.Flags()
	f.StringVar(&req.PlanFile, "plan", "", "follow the plan in `FILE`, without a decomposer; GOAL is then optional")
	f.BoolVar(&req.PlanOnly, "plan-only", false, "print the plan, and start no task")
	f.BoolVar(&req.NoReview, "no-review", false, "do not have the combined patch reviewed")
	f.BoolVar(&req.Fresh, "fresh", false, "use no plan and no result from earlier tries at this goal")
	a.addDelegateFlags(cmd, &flags.req)
	a.addWorkFlags(cmd, &flags)
	cmd.MarkFlagsMutuallyExclusive("plan-only", "background")
	return cmd
}

// team runs a team and prints its result. One that needs a sign-in starts again if the user chooses one.
func (a *app) team(ctx context.Context, req team.Request) error {
	r, err := a.startTeam(ctx, req)
	rows := r.Rows()
	signedOut := slices.IndexFunc(rows, func(row crew.Row) bool { return row.Status == record.AuthRequired })
	if signedOut >= 0 && a.askSignIn(ctx, rows[signedOut].Run.Engine) {
		r, err = a.startTeam(ctx, req)
	}
	if err != nil {
		return err
	}

	if r.PlanText != "" {
		// Stdout holds the plan alone, so that it can be saved as a file.
		for _, line := range report.Warnings(r.Warnings, len(r.Warnings), term.Style{}) {
			a.note("locum: %s", line)
		}
		a.note("locum: the plan is in %s", text.Name(r.Plan))
		return a.printOutcome(r, text.Inert(r.PlanText), r.Error == nil)
	}
	return a.printGroup(report.TeamGroup(r))
}

// startTeam runs a team to its end, and shows its progress.
func (a *app) startTeam(ctx context.Context, req team.Request) (team.Result, error) {
	if err := a.offerTrust(ctx); err != nil {
		return team.Result{}, err
	}
	watch, stop := a.stepProgress("TASK")
	defer stop()
	if watch == nil {
		return team.Run(ctx, a.core, req, nil)
	}
	return team.Run(ctx, a.core, req, func(r team.Result) { watch(r.Rows()) })
}

// backgroundTeam starts a team that goes on by itself, and prints how it stands.
func (a *app) backgroundTeam(ctx context.Context, req team.Request) error {
	if err := a.offerTrust(ctx); err != nil {
		return err
	}
	lead, err := team.Start(ctx, a.core, req)
	if err != nil {
		return err
	}
	return a.groupVerdict(lead)
}

func (a *app) superviseTeamCommand() *cobra.Command {
	return &cobra.Command{
		Use:    team.SuperviseCommand,
		Hidden: true,
		RunE:   func(cmd *cobra.Command, _ []string) error { return team.Supervise(cmd.Context(), a.core) },
	}
}
