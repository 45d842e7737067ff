package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/crew"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// liveRows keeps the live table within a small terminal, where lines that scroll off could not be redrawn.
const liveRows = 16

// wholeRun is the lookup of the commands that know a race as one thing.
var wholeRun lookup = (*ledger.Ledger).GetWhole

// printGroup prints a race or a team, and returns the exit code that goes with it.
func (a *app) printGroup(g report.Group) error {
	return a.printOutcome(g.Value, g.Text(a.style())+a.suggest(g.Next), !g.Failed)
}

// groupVerdict prints how the race or the team that lead leads stands, and returns the exit code that goes with it.
func (a *app) groupVerdict(lead record.Result) error {
	// Even after Ctrl-C, what is known is shown.
	g, err := report.LoadGroup(context.Background(), a.core.Ledger, lead)
	if err != nil {
		return err
	}
	return a.printGroup(g)
}

// showGroup is groupVerdict for a command whose exit code does not depend on the verdict.
func (a *app) showGroup(ctx context.Context, lead record.Result) error {
	g, err := report.LoadGroup(ctx, a.core.Ledger, lead)
	if err != nil {
		return err
	}
	g.Failed = false
	return a.printGroup(g)
}

// withoutMembers leaves out the runs whose lead is among the others, since that stands for them.
func withoutMembers(runs []record.Result) []record.Result {
	return lists.Filter(runs, func(r record.Result) bool {
		return !slices.ContainsFunc(runs, func(lead record.Result) bool { return lead.ID == r.Group })
	})
}

// stepProgress shows the steps of a race or a team on stderr until stop is called: as a live table where it can,
// and otherwise as lines. With --quiet, watch is nil.
func (a *app) stepProgress(heading string) (watch func([]crew.Row), stop func()) {
	if a.quiet {
		return nil, func() {}
	}
	style := term.StyleFor(a.Err)
	if style == (term.Style{}) {
		return a.stepLines(), func() {}
	}
	var latest atomic.Pointer[[]crew.Row]
	latest.Store(&[]crew.Row{})
	stop = term.Live(a.Err, func(spinner string) []string { return liveTable(heading, *latest.Load(), spinner, style) })
	return func(rows []crew.Row) { latest.Store(&rows) }, stop
}

// stepLines prints a plain line whenever a step's status changes.
func (a *app) stepLines() func([]crew.Row) {
	shown := map[string]record.Status{}
	return func(rows []crew.Row) {
		for _, row := range rows {
			// Every step begins by waiting, which is no news.
			was := cmp.Or(shown[row.ID], crew.Waiting)
			if row.Status == was {
				continue
			}
			shown[row.ID] = row.Status
			line := fmt.Sprintf("locum: %s: %s: %s", text.Name(row.ID), row.Status, report.StepDetail(row))
			fmt.Fprintln(a.Err, strings.TrimSuffix(line, ": "))
		}
	}
}

// liveTable shows, of too many rows, those that are running or have failed.
func liveTable(heading string, rows []crew.Row, spinner string, s term.Style) []string {
	if len(rows) == 0 {
		return nil
	}
	total := len(rows)
	if total > liveRows {
		rows = lists.Filter(rows, func(row crew.Row) bool { return row.Status != crew.Waiting && !row.Status.Passed() })
		rows = rows[max(0, len(rows)-liveRows):]
	}
	lines := strings.Split(strings.TrimSuffix(report.Steps(heading, rows, spinner, s), "\n"), "\n")
	if total > len(rows) {
		lines = append(lines, s.Dim(fmt.Sprintf("and %d more", total-len(rows))))
	}
	return lines
}
