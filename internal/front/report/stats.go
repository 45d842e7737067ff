package report

import (
	"fmt"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/stats"
	"github.com/locum/locum/internal/util/text"
)

// Stats is a row for each engine.
func Stats(r stats.Result, s term.Style) string {
	if len(r.Engines) == 0 {
		return "No finished runs yet. Start one with: " + s.Accent(`locum run "your task"`) + "\n"
	}
	rows := [][]string{headings(s, "ENGINE", "RUNS", "VERIFIED", "APPLIED", "UNDONE", "RACES WON", "MEDIAN TIME", "TOKENS IN", "TOKENS OUT")}
	for _, e := range r.Engines {
		won := "-"
		if e.Races > 0 {
			won = fmt.Sprintf("%d of %d", e.RaceWins, e.Races)
		}
		took := "-"
		if e.Runs > 0 {
			took = term.Elapsed(time.Duration(e.MedianSeconds * float64(time.Second)))
		}
		rows = append(rows, []string{
			text.Name(e.Engine), strconv.Itoa(e.Runs), share(e.Verified, e.Runs), share(e.Applied, e.Runs), share(e.Undone, e.Applied),
			won, took, humanize.Comma(e.Usage.InputTokens), humanize.Comma(e.Usage.OutputTokens),
		})
	}
	return Table(rows) + s.Dim("Verified and applied are shares of the runs that were to deliver a patch, and undone is a share of those applied.") + "\n"
}

func share(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%d (%.0f%%)", part, 100*float64(part)/float64(whole))
}
