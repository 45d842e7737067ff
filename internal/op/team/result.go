package team

import (
	"context"
	"slices"

	"github.com/locum/locum/internal/op/crew"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
)

// Schema names the format of Result.
const Schema = "locum.team.v1"

// Incomplete is the status of a team with a task that did not pass.
const Incomplete record.Status = "incomplete"

// Result is how a team stands: the output of --json.
type Result struct {
	Schema string `json:"schema"`
	// ID and Name stand for the team in commands.
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
	// Status is that of the combined run, unless the team is incomplete or ended before it had one.
	Status record.Status `json:"status"`
	Goal   string        `json:"goal"`
	// Plan is the path of the plan. PlanText is set when only the plan was asked for.
	Plan     string `json:"plan"`
	PlanText string `json:"plan_text,omitempty"`
	// Planner is the decomposer's run, if one was needed. Combined holds all the work that passed.
	Planner  *crew.Row  `json:"planner"`
	Tasks    []crew.Row `json:"tasks"`
	Combined *crew.Row  `json:"combined"`
	// Usage adds up the runs of this try at the goal, with redone tasks and the review.
	Usage    record.Usage `json:"usage"`
	Warnings []string     `json:"warnings"`
	Error    *string      `json:"error"`
}

func newResult() Result {
	return Result{Schema: Schema, Status: record.Running, Tasks: []crew.Row{}, Warnings: []string{}}
}

// Load returns the team that lead leads, as it stands.
func Load(ctx context.Context, runs *ledger.Ledger, lead record.Result) (Result, error) {
	r := newResult()
	if err := crew.Load(lead, &r); err != nil {
		return r, err
	}
	r = r.withLead(lead)
	switch {
	case lead.Status.Live():
		r.Status = lead.Status
	case r.Status.Live():
		// The team did not get to its own last word.
		r.Status = lead.Status
		r.Error = lead.Error
	}
	return r, crew.Refresh(ctx, runs, r.rows())
}

func (r Result) withLead(lead record.Result) Result {
	r.ID = lead.ID
	r.Name = lead.Name
	r.Usage = lead.Usage
	return r
}

// Rows returns every step, in order.
func (r Result) Rows() []crew.Row {
	var rows []crew.Row
	for _, row := range r.rows() {
		rows = append(rows, *row)
	}
	return rows
}

func (r Result) rows() []*crew.Row {
	rows := []*crew.Row{r.Planner}
	for i := range r.Tasks {
		rows = append(rows, &r.Tasks[i])
	}
	rows = append(rows, r.Combined)
	return slices.DeleteFunc(rows, func(row *crew.Row) bool { return row == nil })
}

// clone returns a result with rows of its own.
func (r Result) clone() Result {
	r.Tasks = slices.Clone(r.Tasks)
	if r.Planner != nil {
		r.Planner = new(*r.Planner)
	}
	if r.Combined != nil {
		r.Combined = new(*r.Combined)
	}
	return r
}

// state is what the team saves for Load.
func (t *team) state() any {
	saved := t.result.clone()
	for _, row := range saved.rows() {
		row.Run = nil
	}
	return saved
}

func (t *team) fail(status record.Status, reason string) {
	t.crew.Change(func() {
		t.result.Status = status
		t.result.Error = &reason
	})
}
