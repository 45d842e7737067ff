package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/catalog"
	"github.com/locum/locum/internal/op/doctor"
	"github.com/locum/locum/internal/op/doctor/livecheck"
	"github.com/locum/locum/internal/util/text"
)

// doctorOptions are the flags of doctor.
type doctorOptions struct {
	live, report bool
	question     catalog.Question
}

func (a *app) doctorCommand() *cobra.Command {
	var o doctorOptions
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Try confinement and each engine, and check settings and this project",
		Long: `Check what a run needs, and give the remedy for each thing that is missing. It spends no inference.

It tries confinement on files and listeners of its own: forbidden reads, writes and connections
must fail, and temporary files, here-documents, sockets and clean-up must work. It starts each
installed agent as a run would, and gives it no prompt.

With --report it prints a redacted account for a bug report.

With --live it also spends one tiny turn on an engine, in an empty folder, says which of locum's
assumptions about that engine hold, and saves a redacted capture for a bug report.

The exit code is 1 if something would stop every run here, or every run of one role, or if
confinement does not hold.`,
		Example: "  locum doctor\n  locum doctor --report\n  locum doctor --live --engine agy",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.doctor(cmd.Context(), o) },
	}
	cmd.Flags().BoolVar(&o.report, "report", false, "print a redacted account for a bug report")
	cmd.Flags().BoolVar(&o.live, "live", false, "also spend one tiny turn on an engine")
	a.addEngineFlag(cmd, &o.question.Engine)
	cmd.Flags().StringVarP(&o.question.Model, "model", "m", "", "the `MODEL` for --live")
	return cmd
}

func (a *app) doctor(ctx context.Context, o doctorOptions) error {
	found := doctor.Examine(ctx, a.core, a.dir)
	if err := ctx.Err(); err != nil {
		return err
	}
	summary := map[string]any{"items": found}
	wording := report.Diagnoses(found, a.style())
	if o.live {
		turn, err := a.liveCheck(ctx, o.question, found)
		if err != nil {
			return err
		}
		found = slices.Concat(found, turn.Assumptions)
		summary["assumptions"] = turn.Assumptions
		summary["capture"] = turn.Capture
		wording += "\n" + report.Diagnoses(turn.Assumptions, a.style())
		wording += "\nA redacted capture is in " + text.Name(turn.Capture) + ". Read it before you share it.\n"
	}
	if o.report {
		account := doctor.Redact(a.Version, a.core, a.dir, found)
		summary = map[string]any{"system": account.System, "items": account.Items}
		wording = accountText(account)
		defer a.note("Keys, your home folder and your project's names are left out. Read it before you share it.")
	}
	ok := !slices.ContainsFunc(found, func(d doctor.Diagnosis) bool { return d.State == doctor.Broken })
	summary["ok"] = ok
	return a.printOutcome(summary, wording, ok)
}

func accountText(account doctor.Account) string {
	return joinLines(account.System) + "\n" + report.Diagnoses(account.Items, term.Style{})
}

func (a *app) liveCheck(ctx context.Context, q catalog.Question, found []doctor.Diagnosis) (livecheck.Report, error) {
	about := accountText(doctor.Redact(a.Version, a.core, a.dir, found))
	watch, stop := a.progress()
	defer stop()
	q.Dir = a.dir
	return livecheck.Run(ctx, a.core, q, about, watch)
}
