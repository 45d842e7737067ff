package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/race"
	"github.com/locum/locum/internal/op/team"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/text"
)

// Group is a race or a team as it stands, ready to be shown.
type Group struct {
	// Value is a race.Result or a team.Result, for programs.
	Value any
	// Text words it, without a next step.
	Text func(term.Style) string
	// Next has the commands to type, the likeliest first.
	Next []string
	// Outcome is the winner or the combined run, or nil.
	Outcome *record.Result
	// Failed is true if it is over and did not end well.
	Failed bool
}

// LoadGroup returns the race or the team that lead leads.
func LoadGroup(ctx context.Context, runs *ledger.Ledger, lead record.Result) (Group, error) {
	if lead.Lead.Kind == record.Race {
		r, err := race.Load(ctx, runs, lead)
		return RaceGroup(r), err
	}
	r, err := team.Load(ctx, runs, lead)
	return TeamGroup(r), err
}

// RaceGroup readies a race to be shown.
func RaceGroup(r race.Result) Group {
	g := Group{Value: WithRankReasons(r), Text: func(s term.Style) string { return Race(r, s) }, Next: NextAfterRace(r), Failed: r.Error != nil}
	if winner, won := r.Won(); won {
		g.Outcome = &winner.Result
	}
	return g
}

// TeamGroup readies a team to be shown.
func TeamGroup(r team.Result) Group {
	g := Group{Value: r, Text: func(s term.Style) string { return Team(r, s) }, Failed: r.Error != nil}
	switch {
	case r.Status.Live():
		g.Next = NextWhileLive(r.ID)
	case r.Combined != nil && r.Combined.Run != nil && r.Status != team.Incomplete:
		g.Outcome = r.Combined.Run
		g.Next = Next(*g.Outcome)
	}
	return g
}

// NextWhileLive is the commands for a race or a team that is still going.
func NextWhileLive(id string) []string {
	return []string{"locum wait " + id, "locum ui", "locum cancel " + id}
}

// groupLine names a race or a team, and totals its tokens.
func groupLine(kind record.GroupKind, id, name string, status record.Status, u record.Usage, more []string, s term.Style) string {
	facts := []string{string(kind) + " " + id, text.Name(name)}
	if status.Live() {
		facts = append(facts, string(status))
	}
	facts = append(facts, more...)
	if u != (record.Usage{}) {
		facts = append(facts, "in all, "+tokens(u))
	}
	return s.Dim(strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · "))
}

func tokens(u record.Usage) string {
	return fmt.Sprintf("tokens: %s in, %s out, %s cached", humanize.Comma(u.InputTokens), humanize.Comma(u.OutputTokens), humanize.Comma(u.CacheReadTokens))
}

func headings(s term.Style, names ...string) []string {
	var row []string
	for _, name := range names {
		row = append(row, s.Dim(name))
	}
	return row
}
