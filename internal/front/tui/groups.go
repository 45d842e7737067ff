package tui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// arrangeLed returns the rows of a race or a team: its lead, and under that its runs. It returns nil for a group without a lead.
// The group comes newest first, so of the leads of several tries at a team's goal, the newest is shown.
func arrangeLed(group []*record.Result, now time.Time) []row {
	first := slices.IndexFunc(group, func(r *record.Result) bool { return r.Lead != nil })
	members := lists.Filter(group, func(r *record.Result) bool { return r.Lead == nil })
	if first < 0 || len(members) == 0 {
		return nil
	}
	lead := group[first]
	if lead.Lead.Kind == record.Race {
		// A later turn of a candidate has no rank, and so comes first.
		rank := func(r *record.Result) int { return slices.Index(lead.Lead.Members, r.ID) }
		slices.SortStableFunc(members, func(a, b *record.Result) int { return cmp.Compare(rank(a), rank(b)) })
	}
	best := members[max(slices.IndexFunc(members, func(r *record.Result) bool { return !r.AnswerOnly }), 0)]
	place := sectionOf(group, best, now)
	isApplied := func(r *record.Result) bool { return !r.Applied.IsZero() }
	if place == needsYou && lead.Lead.Kind == record.Race && slices.ContainsFunc(members, isApplied) {
		// The user has chosen another patch than the winner.
		place = done
	}

	rows := []row{{run: lead, section: place}}
	for _, r := range members {
		rows = append(rows, row{run: r, section: place, nested: true})
	}
	return rows
}

// leadCells fills in what a lead's row has in place of an engine and a verdict.
func (m *model) leadCells(c cells, lead record.Result) cells {
	kind := string(lead.Lead.Kind)
	c.engine = kind
	if lead.Name == "" {
		c.name = kind + " " + lead.ID
	}
	outcome, found := m.list.find(lead.Lead.Outcome)
	switch {
	case lead.Status.Live():
	case found && lead.Lead.Kind == record.Race:
		c.state = m.style.Good("✓ won by " + text.Name(outcome.Engine+", "+outcome.Called()))
	case lead.Status == record.Error && lead.Lead.Kind == record.Race:
		c.state = m.style.Bad("✗ no winner")
	case lead.Status == record.Error:
		c.state = m.style.Bad("✗ did not pass")
	case found:
		c.state = m.state(outcome)
	}
	return c
}

// outcomeOf returns the run that has r's patch: the winner of a race, the combined run of a team, and otherwise r itself.
func (m *model) outcomeOf(r record.Result) record.Result {
	if r.Lead == nil || r.Status.Live() {
		return r
	}
	if outcome, found := m.list.find(r.Lead.Outcome); found {
		return outcome
	}
	return r
}

// groupReport words the race or the team that lead leads. It is read once for each listing.
func (m *model) groupReport(lead record.Result) string {
	if words, known := m.list.groups[lead.ID]; known {
		return words
	}
	var words string
	if g, err := report.LoadGroup(m.ctx, m.core.Ledger, lead); err != nil {
		words = text.Line(err.Error(), 600)
	} else {
		words = strings.TrimSpace(g.Text(m.style))
	}
	m.list.groups[lead.ID] = words
	return words
}

// whole names what a key acts on: a run, or all the runs of the race or the team that it leads.
func whole(r record.Result) string {
	if r.Lead == nil {
		return "this run"
	}
	return "every run of this " + string(r.Lead.Kind)
}
