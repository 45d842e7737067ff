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
	rows = append(rows, r.Tasks...)
	if r.Combined != nil {
		rows = append(rows, *r.Combined)
	}
	return rows
}

// change edits the result, and gives the watcher a copy that later changes leave alone.
func (t *team) change(edit func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	edit()
	if t.watch != nil {
		t.watch(t.result.clone())
	}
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

func (t *team) fail(status record.Status, reason string) {
	t.change(func() {
		t.result.Status = status
		t.result.Error = &reason
	})
}

// begin marks a row as running, and returns the watcher that keeps it up to date.
func (t *team) begin(row *Row) record.Watcher {
	t.change(func() {
		row.Status = record.Running
		row.Began = time.Now()
		row.Activity = ""
		row.Reused = false
	})
	return func(e record.Event) {
		if doing := text.Line(e.Activity(), 80); doing != "" {
			t.change(func() { row.Activity = doing })
		}
	}
}

// end gives a row what came of its run. Without a run, err says why.
func (t *team) end(row *Row, r record.Result, err error) {
	t.change(func() {
		row.Activity = ""
		if err != nil {
			row.Status = record.Error
			row.Run = nil
			row.Note = err.Error()
			return
		}
		row.Status = r.Status
		row.Run = new(r.Whole())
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
