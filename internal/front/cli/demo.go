package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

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
		Short: "See a good patch verified and a false \"done\" caught",
		Long: `Run the real pipeline on a small generated project, with two shell scripts as the delegates.

It needs no agent and no network, and leaves nothing behind.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			ctx, s, out := cmd.Context(), a.style(), a.Out
			if a.json {
				out = io.Discard
			}
			stage, err := demo.Build(ctx)
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, stage.Close()) }()
			a.core = run.New(stage.Paths, a.Engines)
			fmt.Fprintln(out, demo.Introduction)

			var results []record.Result
			for i, act := range demo.Acts() {
				fmt.Fprintf(out, "\n%s\n%s\n\n", s.Bold(fmt.Sprintf("%d. %s", i+1, act.Title)), s.Accent(fmt.Sprintf("$ locum run --command %s %q", act.Command, demo.Task)))
				a.quiet = a.quiet || !term.IsTerminal(a.Err)
				r, err := a.start(ctx, record.Request{Dir: stage.Project, Task: demo.Task, Delegate: record.Delegate{Command: act.Command}}, false)
				if err != nil {
					return err
				}
				fmt.Fprint(out, report.Run(r, report.Options{Style: s, Answer: 500, Rows: 6}))
				if results = append(results, r); r.Status != act.Want {
					return fmt.Errorf("the demo expected %s, and the run ended as %s", act.Want, r.Status)
				}
			}
			good := results[len(results)-1]
			fmt.Fprintf(out, "\n%s\n%s\n", s.Bold("3. So far the project is untouched. Read the good patch, and land it"), s.Accent("$ locum diff last"))
			diff, err := os.ReadFile(*good.Patch)
			if err != nil {
				return err
			}
			if err := report.Diff(out, strings.NewReader(string(diff)), s); err != nil {
				return err
			}
			applied, err := apply.Run(ctx, a.core, apply.Request{Refs: []string{good.ID}}, nil)
			if err != nil {
				return err
			}
			fmt.Fprintf(out, "%s\n%s", s.Accent("$ locum apply last"), report.Applied(applied, s))
			return a.print(results, "\nNow try your own project: "+s.Accent("locum doctor")+", then "+s.Accent(`locum run "your task"`)+"\n")
		},
	}
}
