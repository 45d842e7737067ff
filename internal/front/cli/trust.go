package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/trust"
)

func (a *app) trustCommand() *cobra.Command {
	var yes, revoke bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Allow what this project's files ask for",
		Long: `Show what this project's files ask for, and allow it if you agree.

A project can ask for hosts, variables, ignored files and an agent's hooks. Until you agree,
runs go on without them. When the request changes, it needs your trust again.`,
		Example: "  locum trust\n  locum trust --revoke",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			request, err := trust.Look(a.core.Paths, a.dir)
			if err != nil {
				return err
			}
			if revoke {
				return a.revokeTrust(request)
			}
			return a.grantTrust(cmd.Context(), request, yes)
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "agree without being asked")
	cmd.Flags().BoolVar(&revoke, "revoke", false, "take your trust back")
	cmd.MarkFlagsMutuallyExclusive("yes", "revoke")
	return cmd
}

func (a *app) revokeTrust(request config.Trust) error {
	if err := request.Forget(a.core.Paths); err != nil {
		return err
	}
	request.Answer = config.Unasked
	return a.print(request, "This project is not trusted.\n")
}

func (a *app) grantTrust(ctx context.Context, request config.Trust, yes bool) error {
	if len(request.Wishes) == 0 {
		request.Wishes = []config.Wish{}
		return a.print(request, "This project asks for nothing.\n")
	}
	shown := report.Wishes(request, a.style()) + "\n"
	var err error
	switch {
	case request.Answer == config.Granted:
	case yes:
		request, err = trust.Decide(a.core.Paths, request, func(config.Trust) (bool, error) { return true, nil })
	case a.attended():
		shown = ""
		request, err = trust.Decide(a.core.Paths, request, a.askTrust(ctx))
	}
	if err != nil {
		return err
	}
	if request.Answer == config.Granted {
		return a.print(request, shown+"Trusted, until the request changes or you run \"locum trust --revoke\".\n")
	}
	if err := a.print(request, shown+"Not trusted, so runs go on without this. To allow it, run \"locum trust --yes\".\n"); err != nil {
		return err
	}
	return exitFailed
}

// offerTrust asks a person at a terminal about the project's request before a run, unless they have answered it.
func (a *app) offerTrust(ctx context.Context) error {
	if !a.attended() {
		return nil
	}
	return trust.AskOnce(a.core.Paths, a.dir, a.askTrust(ctx))
}

func (a *app) attended() bool { return term.IsTerminal(a.In) && term.IsTerminal(a.Err) }

func (a *app) askTrust(ctx context.Context) trust.Ask {
	return func(request config.Trust) (bool, error) {
		fmt.Fprintf(a.Err, "%s\nAllow this? [y/N] ", report.Wishes(request, term.StyleFor(a.Err)))
		answer := strings.ToLower(a.readLine(ctx))
		return answer == "y" || answer == "yes", ctx.Err()
	}
}
