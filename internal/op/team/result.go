package team

import (
	"slices"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// Schema names the format of Result.
const Schema = "locum.team.v1"

// The statuses that a team and its tasks have beside those of runs.
const (
	Waiting record.Status = "waiting"
	// Skipped is a task that needs one which did not pass.
	Skipped record.Status = "skipped"
	// Incomplete is a team with a task that did not pass.
	Incomplete record.Status = "incomplete"
)

// Result is how a team stands: the output of --json.
type Result struct {
	Schema string `json:"schema"`
	// Status is that of the combined run, unless the team is incomplete or ended before it had one.
	Status record.Status `json:"status"`
	Goal   string        `json:"goal"`
	// Plan is the path of the plan. PlanText is set when only the plan was asked for.
	Plan     string `json:"plan"`
	PlanText string `json:"plan_text,omitempty"`
	// Planner is the decomposer's run, if one was needed. Combined holds all the work that passed.
	Planner  *Row     `json:"planner"`
	Tasks    []Row    `json:"tasks"`
	Combined *Row     `json:"combined"`
	Warnings []string `json:"warnings"`
	Error    *string  `json:"error"`
}

// Row is one step of a team: the planning, a task or the combining.
type Row struct {
	ID     string        `json:"id"`
	Status record.Status `json:"status"`
	// Run is the step's latest finished run.
	Run *record.Result `json:"run"`
	// Reused is true when that run is from an earlier try at the goal.
	Reused bool `json:"reused,omitempty"`
	// Note says what else became of the step, such as a conflict.
	Note string `json:"note,omitempty"`
	// Conflicts are the paths in which an earlier try clashed with other work.
	Conflicts []string `json:"conflicts,omitempty"`

	// Began and Activity describe a running step.
	Began    time.Time `json:"-"`
	Activity string    `json:"-"`
}

// Rows returns every step, in order.
func (r Result) Rows() []Row {
	var rows []Row
	if r.Planner != nil {
		rows = append(rows, *r.Planner)
	}
	if rows = append(rows, r.Tasks...); r.Combined != nil {
		rows = append(rows, *r.Combined)
	}
	return rows
}

// change edits the result, and gives the watcher a copy that later changes leave alone.
func (t *team) change(edit func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if edit(); t.watch == nil {
		return
	}
	now := t.result
	now.Tasks = slices.Clone(now.Tasks)
	for _, row := range []**Row{&now.Planner, &now.Combined} {
		if *row != nil {
			*row = new(**row)
		}
	}
	t.watch(now)
}

func (t *team) fail(status record.Status, reason string) {
	t.change(func() { t.result.Status, t.result.Error = status, &reason })
}

// begin marks a row as running, and returns the watcher that keeps it up to date.
func (t *team) begin(row *Row) record.Watcher {
	t.change(func() { row.Status, row.Began, row.Activity, row.Reused = record.Running, time.Now(), "", false })
	return func(e record.Event) {
		if doing := text.Line(e.Activity(), 80); doing != "" {
			t.change(func() { row.Activity = doing })
		}
	}
}

// end gives a row what came of its run. Without a run, err says why.
func (t *team) end(row *Row, r record.Result, err error) {
	t.change(func() {
		if row.Status, row.Run, row.Activity = r.Status, new(r.Whole()), ""; err != nil {
			row.Status, row.Run, row.Note = record.Error, nil, err.Error()
		}
	})
}

// Reason says why a step did not pass, or "".
func (r Row) Reason() string {
	switch {
	case r.Status.Passed() || r.Status.Live() || r.Status == Waiting:
		return ""
	case r.Run != nil && r.Run.Error != nil:
		return *r.Run.Error
	}
	return r.Note
}
