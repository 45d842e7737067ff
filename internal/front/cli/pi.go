package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/pi"
)

func (a *app) piCommand() *cobra.Command {
	return &cobra.Command{
		Use:    pi.Command + " VERSION",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// A Pi that is killed must not take this process with it before it has cleaned up.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			return pi.Serve(cmd.Context(), a.core, args[0], a.In, a.Out)
		},
	}
}
