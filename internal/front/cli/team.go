package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/team"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// liveRows keeps the live table within a small terminal, where lines that scroll off could not be redrawn.
const liveRows = 16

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
			return a.team(cmd.Context(), req)
		},
	}
	f := cmd.Flags()
	f.StringVar(&req.PlanFile, "plan", "", "follow the plan in `FILE`, without a decomposer; GOAL is then optional")
	f.BoolVar(&req.PlanOnly, "plan-only", false, "print the plan, and start no task")
	f.BoolVar(&req.NoReview, "no-review", false, "do not have the combined patch reviewed")
	f.BoolVar(&req.Fresh, "fresh", false, "use no plan and no result from earlier tries at this goal")
	a.addWorkFlags(cmd, &flags)
	return cmd
}

// team runs a team and prints its result. One that needs a sign-in starts again if the user chooses one.
func (a *app) team(ctx context.Context, req team.Request) error {
	r, err := a.startTeam(ctx, req)
	rows := r.Rows()
	signedOut := slices.IndexFunc(rows, func(row team.Row) bool { return row.Status == record.AuthRequired })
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
	wording := report.Team(r, a.style())
	if r.Combined != nil && r.Combined.Run != nil && r.Status != team.Incomplete {
		wording += a.next(*r.Combined.Run)
	}
	return a.printOutcome(r, wording, r.Error == nil)
}

// startTeam runs a team, and shows its progress as a live table where it can, and otherwise as lines.
func (a *app) startTeam(ctx context.Context, req team.Request) (team.Result, error) {
	if err := a.offerTrust(ctx); err != nil {
		return team.Result{}, err
	}
	if a.quiet {
		return team.Run(ctx, a.core, req, nil)
	}
	style := term.StyleFor(a.Err)
	if style == (term.Style{}) {
		return team.Run(ctx, a.core, req, a.teamLines())
	}
	var latest atomic.Pointer[team.Result]
	latest.Store(&team.Result{})
	stop := term.Live(a.Err, func(spinner string) []string { return liveTable(latest.Load().Rows(), spinner, style) })
	defer stop()
	return team.Run(ctx, a.core, req, func(r team.Result) { latest.Store(&r) })
}

// teamLines prints a plain line whenever a step's status changes.
func (a *app) teamLines() func(team.Result) {
	shown := map[string]record.Status{}
	return func(r team.Result) {
		for _, row := range r.Rows() {
			// Every step begins by waiting, which is no news.
			was := cmp.Or(shown[row.ID], team.Waiting)
			if row.Status == was {
				continue
			}
			shown[row.ID] = row.Status
			line := fmt.Sprintf("locum: %s: %s: %s", row.ID, row.Status, report.StepDetail(row))
			fmt.Fprintln(a.Err, strings.TrimSuffix(line, ": "))
		}
	}
}

// liveTable shows, of too many rows, those that are running or have failed.
func liveTable(rows []team.Row, spinner string, s term.Style) []string {
	if len(rows) == 0 {
		return nil
	}
	total := len(rows)
	if total > liveRows {
		rows = slices.DeleteFunc(rows, func(row team.Row) bool { return row.Status == team.Waiting || row.Status.Passed() })
		rows = rows[max(0, len(rows)-liveRows):]
	}
	lines := strings.Split(strings.TrimSuffix(report.TeamTable(rows, spinner, s), "\n"), "\n")
	if total > len(rows) {
		lines = append(lines, s.Dim(fmt.Sprintf("and %d more", total-len(rows))))
	}
	return lines
}
