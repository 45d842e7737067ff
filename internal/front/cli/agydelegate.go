package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/agywrap"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/util/text"
)

func (a *app) agyDelegateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:                "agy-delegate",
		Short:              "Delegate to agy with the flags and bundles of agy.delegation.v1",
		DisableFlagParsing: true,
		RunE:               a.agyDelegate,
	}
	cmd.SetHelpFunc(func(*cobra.Command, []string) {
		fmt.Fprint(a.Out, `Delegate to agy with the flags, envelopes and bundles of the agy delegation wrapper.
The bundle goes to .claude/agy/runs/, and "locum apply" lands the patch.

Usage:
  locum agy-delegate --launch-agy --task "fix the parser" --write-set src \
      --verification-command "make test" --verification-required
  locum agy-delegate --launch-agy --envelope task.json

Flags:
`, agywrap.Usage())
	})
	return cmd
}

func (a *app) agyDelegate(cmd *cobra.Command, args []string) error {
	flags, err := agywrap.ParseFlags(args)
	if flags.Has("--help", "-h") {
		return cmd.Help()
	}
	if err != nil {
		a.parsed = false
		return err
	}
	a.dir = cmp.Or(flags.Get("-C", "--directory"), a.dir)
	a.json = flags.Has("--json")
	// The wrapper's callers expect nothing on stderr.
	a.quiet = flags.Has("-q", "--quiet") || !term.IsTerminal(a.Err) || !flags.Launches()
	if err := a.open(); err != nil {
		return err
	}
	watch, stop := a.progress()
	out, err := agywrap.Run(cmd.Context(), agywrap.Call{Core: a.core, Dir: a.dir, Args: args, Flags: flags, Stdin: a.In, Watch: watch})
	stop()
	if err != nil {
		fmt.Fprintln(a.Err, "agy delegation envelope error:", strings.TrimSpace(text.Inert(err.Error())))
		return exitUsage
	}
	if out.Note != nil {
		a.note("locum: %s", text.Inert(out.Note.Error()))
	}
	return a.printOutcome(out.Result, out.Projection, out.Passed)
}
