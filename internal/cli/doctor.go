package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/report"
	"github.com/locum/locum/internal/run"
)

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check git, confinement, settings, engines and this project",
		Long: `Check what a run needs, and give the remedy for each thing that is missing. It spends no inference.

The exit code is 1 if something would stop every run here, or every run of one role.`,
		Example: "  locum doctor",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			found := a.core.Doctor(cmd.Context(), a.dir)
			ok := !slices.ContainsFunc(found, func(d run.Diagnosis) bool { return d.State == run.Broken })
			if err := a.print(map[string]any{"ok": ok, "items": found}, report.Diagnoses(found, a.style())); err != nil || ok {
				return err
			}
			return exitFailed
		},
	}
	return cmd
}
