package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/op/race"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/usage"
)

// entrantFlag is a flag that adds to a list which other flags add to as well, so that the list keeps their order.
type entrantFlag struct {
	list  *[]race.Entrant
	parse func(string) race.Entrant
}

func (f entrantFlag) Set(value string) error {
	*f.list = append(*f.list, f.parse(value))
	return nil
}

func (f entrantFlag) String() string { return "" }
func (f entrantFlag) Type() string   { return "string" }

func commandEntrant(line string) race.Entrant {
	return race.Entrant{Engine: record.CommandEngine, Command: line}
}

func (a *app) raceCommand() *cobra.Command {
	var flags runFlags
	var req race.Request
	var reviewers []race.Entrant
	cmd := &cobra.Command{
		Use:   "race [flags] TASK...",
		Short: "Give one task to several agents, and let the evidence pick the patch",
		Long: `Give one task to 2 to 16 candidates, which start from one snapshot, and rank their patches.

Only a verified patch wins, or failing that one that fixes a test and breaks none. Candidates run
each other's new tests, a reviewer ranks those that are still level, and the smaller diff breaks
the last tie. The winner is "last". Without --engine or --command, the engines that are ready race.`,
		Example: `  locum race "fix the failing test"
  locum race -e claude -e codex -e claude:haiku --apply "handle empty input"
  locum race -n 3 --first "fix the flaky login test"
  locum diff k3f9 x72m`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if cmd.Flags().Changed("count") && req.Copies == 0 {
				return usage.Errorf("a race has 2 to %d candidates, not 0", race.Limit)
			}
			if len(reviewers) > 0 {
				req.Reviewer = reviewers[len(reviewers)-1]
			}
			req.Run, err = a.request(cmd, &flags, args)
			if err != nil {
				return err
			}
			return a.race(cmd.Context(), req, flags.background)
		},
	}
	f := cmd.Flags()
	f.VarP(entrantFlag{&req.Entrants, race.ParseEntrant}, "engine", "e", "add a candidate that is the agent `NAME[:MODEL]` (repeatable)")
	f.Var(entrantFlag{&req.Entrants, commandEntrant}, "command", "add a candidate that is a shell `LINE` (repeatable)")
	f.IntVarP(&req.Copies, "count", "n", 0, "race `N` of each candidate, or with none of the default engine")
	f.BoolVar(&req.First, "first", false, "let the first verified patch win, and cancel the others")
	f.BoolVar(&req.NoReview, "no-review", false, "have no reviewer rank the candidates that are level")
	f.Var(entrantFlag{&reviewers, race.ParseEntrant}, "reviewer", "have the agent `NAME[:MODEL]` rank them (default: chosen for you)")
	f.Var(entrantFlag{&reviewers, commandEntrant}, "review-command", "have a shell `LINE` rank them; it gets the prompt on stdin")
	cmd.MarkFlagsMutuallyExclusive("first", "reviewer", "review-command")
	cmd.MarkFlagsMutuallyExclusive("no-review", "reviewer", "review-command")
	complete(cmd, "engine", a.engineNames)
	complete(cmd, "reviewer", a.engineNames)
	a.addWorkFlags(cmd, &flags)
	a.addStartFlags(cmd, &flags)
	return cmd
}

// race says what a race will spend, holds it, and prints how it stands.
func (a *app) race(ctx context.Context, req race.Request, background bool) error {
	if err := a.offerTrust(ctx); err != nil {
		return err
	}
	chosenForUser := len(req.Entrants) == 0
	req, err := race.Prepare(ctx, a.core, req)
	if err != nil {
		return err
	}
	if chosenForUser || !a.quiet {
		a.note("locum: %s", lineUp(req))
	}
	if background {
		lead, err := race.Start(ctx, a.core, req)
		if err != nil {
			return err
		}
		return a.groupVerdict(lead)
	}

	watch, stop := a.stepProgress("CANDIDATE")
	r, err := race.Run(ctx, a.core, req, watch)
	stop()
	if err != nil {
		return err
	}
	return a.printGroup(report.RaceGroup(r))
}

// lineUp says who races, and how many turns that spends.
func lineUp(req race.Request) string {
	var names []string
	commands := 0
	for _, e := range req.Entrants {
		if e.Engine == record.CommandEngine {
			commands++
		} else {
			names = lists.Union(names, []string{e.String()})
		}
	}
	if commands > 0 {
		names = append(names, text.Count(commands, "command"))
	}
	line := fmt.Sprintf("racing %s, which spends %s", text.List(names, race.Limit), text.Count(len(req.Entrants), "turn"))
	if !req.NoReview && !req.First {
		line += ", and one more if a reviewer has to decide"
	}
	return line
}

// compare shows how the files of run b differ from those of run a.
func (a *app) compare(ctx context.Context, refs []string, stat bool) error {
	runs, err := a.find(ctx, runWithPatch, refs)
	if err != nil {
		return err
	}
	from := runs[0]
	to := runs[1]
	scratch, err := os.MkdirTemp("", "locum-compare-")
	if err != nil {
		return fmt.Errorf("compare the patches: %w", err)
	}
	defer os.RemoveAll(scratch)
	p, err := race.Compare(ctx, a.core.Ledger, from, to, scratch)
	if err != nil {
		return err
	}

	if from.BaseFingerprint != to.BaseFingerprint || from.BaseCommit != to.BaseCommit {
		a.note("the two runs may have started from different files, so the diff can hold edits of your own")
	}
	files := append([]record.FileStat{}, p.Stats()...)
	if len(files) == 0 {
		a.note("runs %s and %s give the same files", from.ID, to.ID)
	}
	if stat || a.json || len(files) == 0 {
		return a.print(map[string]any{"from": from.ID, "to": to.ID, "files": files}, joinLines(report.Diffstat(files, len(files), a.style())))
	}
	return a.pageDiff(p.DiffFile())
}

func (a *app) superviseRaceCommand() *cobra.Command {
	return &cobra.Command{
		Use:    race.SuperviseCommand,
		Hidden: true,
		RunE:   func(cmd *cobra.Command, _ []string) error { return race.Supervise(cmd.Context(), a.core) },
	}
}
