package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/op/exec"
	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/usage"
)

func (a *app) execCommand() *cobra.Command {
	var req exec.Request
	cmd := &cobra.Command{
		Use:   "exec [flags] [ID] -- COMMAND...",
		Short: "Run a command in a delegate's environment, for debugging",
		Long: `Run a command as a delegate would: confined, in a copy of the project, with the run's patch
if an ID is given. Whatever it changes is thrown away. Without a COMMAND, your shell starts.`,
		Example:           "  locum exec -- go test ./...\n  locum exec last --as-check -- npm test\n  locum exec last",
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			dash := cmd.ArgsLenAtDash()
			if dash < 0 {
				dash = len(args)
			}
			if dash > 1 {
				return usage.Errorf("put -- before the command, as in: locum exec -- go test ./...")
			}
			argv := args[dash:]
			if len(argv) == 0 {
				argv = []string{cmp.Or(os.Getenv("SHELL"), "/bin/sh")}
			}
			req.Dir = a.dir
			req.Patches = args[:dash]
			req.Command = launch.Command{Path: argv[0], Args: argv[1:], Stdin: a.In, Stdout: a.Out, Stderr: a.Err}
			code, err := exec.Run(cmd.Context(), a.core, req)
			if err == nil && code != 0 {
				return exitCode(code)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&req.AsCheck, "as-check", false, "use the checks' caches, variables and private network")
	cmd.Flags().BoolVar(&req.ReadOnly, "read-only", false, "make the copy read-only")
	addExceptionFlags(cmd.Flags(), &req.Exceptions)
	return cmd
}
