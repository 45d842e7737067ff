package cli

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/catalog"
	"github.com/locum/locum/internal/op/doctor"
	"github.com/locum/locum/internal/op/doctor/livecheck"
	"github.com/locum/locum/internal/util/text"
)

func (a *app) doctorCommand() *cobra.Command {
	var live bool
	var q catalog.Question
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check git, confinement, settings, engines and this project",
		Long: `Check what a run needs, and give the remedy for each thing that is missing. It spends no inference.

With --live it also spends one tiny turn on an engine, in an empty folder, says which of locum's
assumptions about that engine hold, and saves a redacted capture for a bug report.

The exit code is 1 if something would stop every run here, or every run of one role.`,
		Example: "  locum doctor\n  locum doctor --live --engine agy",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			found := doctor.Examine(cmd.Context(), a.core, a.dir)
			summary := map[string]any{"items": found}
			wording := report.Diagnoses(found, a.style())
			if live {
				turn, err := a.liveCheck(cmd.Context(), q, found)
				if err != nil {
					return err
				}
				found = slices.Concat(found, turn.Assumptions)
				summary["assumptions"] = turn.Assumptions
				summary["capture"] = turn.Capture
				wording += "\n" + report.Diagnoses(turn.Assumptions, a.style())
				wording += "\nA redacted capture is in " + text.Name(turn.Capture) + ". Read it before you share it.\n"
			}
			ok := !slices.ContainsFunc(found, func(d doctor.Diagnosis) bool { return d.State == doctor.Broken })
			summary["ok"] = ok
			return a.printOutcome(summary, wording, ok)
		},
	}
	cmd.Flags().BoolVar(&live, "live", false, "also spend one tiny turn on an engine")
	a.addEngineFlag(cmd, &q.Engine)
	cmd.Flags().StringVarP(&q.Model, "model", "m", "", "the `MODEL` for --live")
	return cmd
}

func (a *app) liveCheck(ctx context.Context, q catalog.Question, found []doctor.Diagnosis) (livecheck.Report, error) {
	// The rest of the diagnosis is about the user's project, which a bug report does not need.
	wanted := append(a.engineNames(), "git", "confinement")
	found = slices.DeleteFunc(slices.Clone(found), func(d doctor.Diagnosis) bool { return !slices.Contains(wanted, d.Name) })
	about := fmt.Sprintf("locum %s on %s/%s\n%s", a.Version, runtime.GOOS, runtime.GOARCH, report.Diagnoses(found, term.Style{}))
	watch, stop := a.progress()
	defer stop()
	q.Dir = a.dir
	return livecheck.Run(ctx, a.core, q, about, watch)
}
