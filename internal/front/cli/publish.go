package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/publish"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/usage"
)

func (a *app) publishCommand() *cobra.Command {
	var agent string
	var noReview bool
	req := publish.Request{Version: a.Version}
	cmd := &cobra.Command{
		Use:   "publish [flags] DIR",
		Short: "Put locum's skills, roles and extension into a project, for Pi",
		Long: `Write skills, roles, templates, references and the Pi extension into DIR/.pi, to be committed.
A Godot project, or an empty folder, also gets the skills gm-scaffold, gm-build and gm-verify.

Run it again to upgrade, or to restore what is missing. Your own files and edits always stay.`,
		Example: "  locum publish --agent pi my-game\n  cd my-game && pi --approve",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !strings.EqualFold(agent, "pi") {
				return usage.Errorf("only --agent pi can be published for: other agents get locum with \"locum install HOST\"")
			}
			req.Dir = config.Expand(a.dir, args[0])
			if !noReview && term.IsTerminal(a.In) && term.IsTerminal(a.Err) {
				req.Review = func(settings []string) bool { return a.reviewSettings(cmd.Context(), settings) }
			}
			r, err := publish.Publish(cmd.Context(), a.core, req)
			if err != nil {
				return err
			}
			warnings := r.Warnings
			if len(r.Kept) > 0 {
				warnings = append(warnings, "kept your own "+text.List(r.Kept, 20)+": delete a file to get locum's")
			}
			next := "Next: " + a.style().Accent("pi --approve") + " in that folder, then " + a.style().Accent("/skill:"+r.Next)
			lines := []string{a.style().Good("✓ ") + r.Summary()}
			lines = append(lines, report.Warnings(warnings, len(warnings), a.style())...)
			lines = append(lines, "", next)
			return a.print(r, joinLines(lines))
		},
	}
	cmd.Flags().StringVar(&agent, "agent", "pi", "the `NAME` of the agent to publish for")
	cmd.Flags().BoolVar(&req.Force, "force", false, "go back to an older version, or go on without Godot; it overwrites nothing")
	cmd.Flags().BoolVar(&noReview, "no-config-review", false, "do not stop at a terminal to confirm the settings")
	return cmd
}

// reviewSettings shows the settings to a person at a terminal, and reports whether they agreed.
func (a *app) reviewSettings(ctx context.Context, settings []string) bool {
	for _, line := range settings {
		fmt.Fprintln(a.Err, text.Name(line))
	}
	fmt.Fprint(a.Err, "\nPublish with these settings? [Y/n] ")
	answer := strings.ToLower(a.readLine(ctx))
	return ctx.Err() == nil && slices.Contains([]string{"", "y", "yes"}, answer)
}
