package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/op/setup"
	"github.com/locum/locum/internal/record"
)

// maxSavingRounds stops tests that ask for something else each time, such as a random port.
const maxSavingRounds = 4

func (a *app) initCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Try this project's checks, and save what they need",
		Long: `Try this project's checks, confined as in a run, and say what they lack.

It offers to save the variables, hosts, paths and ignored files that they need, for this
project alone, in your own settings. It changes nothing in the project.`,
		Example: "  locum init\n  locum init --yes --json",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.setUp(cmd.Context(), yes) },
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "save the settings without being asked, credentials included")
	return cmd
}

func (a *app) setUp(ctx context.Context, yes bool) error {
	if err := a.offerTrust(ctx); err != nil {
		return err
	}
	tried, err := a.tryChecks(ctx)
	if err != nil {
		return err
	}
	// Tests that get what they lacked go further, and may then lack something else.
	for round := 0; tried.HasNewNeeds(); round++ {
		a.narrate(report.Offer(tried))
		if round == maxSavingRounds || (!yes && !a.agreesToSave(ctx)) {
			break
		}
		tried, err = a.saveAndTry(ctx, tried)
		if err != nil {
			return err
		}
	}
	return a.printOutcome(tried, report.Readiness(tried), tried.Ready)
}

func (a *app) tryChecks(ctx context.Context) (setup.Report, error) {
	watch, stop := a.progress()
	options := setup.Options{Dir: a.dir}
	// The live line of progress makes way for the list of checks.
	options.Watch = func(e record.Event) {
		if watch != nil {
			watch(e)
		}
	}
	options.OnChosen = func(checks []check.Check) {
		stop()
		a.narrate(report.ChosenChecks(checks, a.style()))
		watch, stop = a.progress()
	}
	tried, err := setup.Try(ctx, a.core, options)
	stop()
	if err == nil {
		a.narrate(report.Tried(tried, a.style()))
	}
	return tried, err
}

func (a *app) saveAndTry(ctx context.Context, earlier setup.Report) (setup.Report, error) {
	watch, stop := a.progress()
	tried, err := setup.SaveAndTry(ctx, a.core, setup.Options{Dir: a.dir, Watch: watch}, earlier)
	stop()
	if err != nil {
		return tried, err
	}
	a.narrate("\nSaved. With those settings:\n" + report.Tried(tried, a.style()))
	return tried, nil
}

func (a *app) agreesToSave(ctx context.Context) bool {
	if !a.attended() || a.json {
		return false
	}
	fmt.Fprint(a.Err, "Save them? [y/N] ")
	answer := strings.ToLower(a.readLine(ctx))
	return answer == "y" || answer == "yes"
}

// narrate prints a part of a command's wording ahead of its result. With --json there is only the result.
func (a *app) narrate(wording string) {
	if !a.json {
		fmt.Fprint(a.Out, wording)
	}
}
