package cli

import (
	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/mcp"
	"github.com/locum/locum/internal/front/tools"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve locum's tools to an MCP host, on stdin and stdout",
		Long: `Serve the tools delegate, wait, diff, apply, cancel and runs to an MCP host, on stdin and stdout.

"locum install HOST" registers this for you. Runs outlive the server.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return mcp.Serve(cmd.Context(), mcp.NewServer(tools.New(a.core), a.dir, a.Version), a.In, a.Out)
		},
	}
}
