package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/apply"
	"github.com/locum/locum/internal/op/demo"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "See a false \"done\" and a cheat caught, and a good patch verified",
		Long: `Run the real pipeline on a small generated project, with three shell scripts as the delegates.

It needs no agent and no network, and leaves nothing behind.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			stage, err := demo.Build(cmd.Context())
			if err != nil {
				return err
			}
			a.core = run.New(stage.Paths, a.Engines)
			err = a.playDemo(cmd.Context(), stage.Project)
			return errors.Join(err, stage.Close())
		},
	}
}

// playDemo runs every act in the generated project, and lands the patch of the last.
func (a *app) playDemo(ctx context.Context, project string) error {
	s := a.style()
	out := a.Out
	if a.json {
		out = io.Discard
	}
	a.quiet = a.quiet || !term.IsTerminal(a.Err)
	fmt.Fprintln(out, demo.Introduction)

	var results []record.Result
	for i, act := range demo.Acts() {
		title := fmt.Sprintf("%d. %s", i+1, act.Title)
		line := fmt.Sprintf("$ locum run --command %s %q", act.Command, demo.Task)
		fmt.Fprintf(out, "\n%s\n%s\n\n", s.Bold(title), s.Accent(line))
		request := record.Request{Dir: project, Task: demo.Task, Delegate: record.Delegate{Command: act.Command}}
		r, err := a.start(ctx, request, false)
		if err != nil {
			return err
		}
		fmt.Fprint(out, report.Run(r, report.Options{Style: s, Answer: 500, Rows: 6}))
		if r.Status != act.Want {
			return fmt.Errorf("the demo expected %s, and the run ended as %s", act.Want, r.Status)
		}
		results = append(results, r)
	}
	if err := a.landDemo(ctx, out, results[len(results)-1]); err != nil {
		return err
	}
	return a.print(results, "\nNow try your own project: "+s.Accent("locum doctor")+", then "+s.Accent(`locum run "your task"`)+"\n")
}

// landDemo shows the good run's patch on out, and applies it.
func (a *app) landDemo(ctx context.Context, out io.Writer, good record.Result) error {
	s := a.style()
	fmt.Fprintf(out, "\n%s\n%s\n", s.Bold("4. So far the project is untouched. Read the good patch, and land it"), s.Accent("$ locum diff last"))
	diff, err := os.Open(*good.Patch)
	if err != nil {
		return fmt.Errorf("open the patch: %w", err)
	}
	defer diff.Close()
	if err := report.Diff(out, diff, s); err != nil {
		return fmt.Errorf("show the patch: %w", err)
	}
	applied, err := apply.Run(ctx, a.core, apply.Request{Refs: []string{good.ID}}, nil)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%s\n%s", s.Accent("$ locum apply last"), report.Applied(applied, s))
	return nil
}
