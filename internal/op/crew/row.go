package crew

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
)

// The statuses that a row has beside those of runs.
const (
	Waiting record.Status = "waiting"
	// Skipped is a task that needs one which did not pass.
	Skipped record.Status = "skipped"
	// Discarded is a step whose run has been deleted since.
	Discarded record.Status = "discarded"
)

// Row is one step of a race or a team: a candidate, a task, or the planning, combining or review around them.
type Row struct {
	ID     string        `json:"id"`
	Status record.Status `json:"status"`
	// Run is the step's latest finished run.
	Run *record.Result `json:"run"`
	// RunID is the id of its latest run, which may still be going.
	RunID string `json:"run_id,omitempty"`
	// Reused is true when that run is from an earlier try at a team's goal.
	Reused bool `json:"reused,omitempty"`
	// Note says what else became of the step, such as a conflict.
	Note string `json:"note,omitempty"`
	// Conflicts are the paths in which an earlier try clashed with other work.
	Conflicts []string `json:"conflicts,omitempty"`

	// Began and Activity describe a running step.
	Began    time.Time `json:"-"`
	Activity string    `json:"-"`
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

// Load reads what a group last saved into state, which stays as it is if the group has saved nothing yet.
func Load(lead record.Result, state any) error {
	data, err := os.ReadFile(filepath.Join(lead.Bundle, record.GroupFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = json.Unmarshal(data, state)
	}
	if err != nil {
		return fmt.Errorf("read the %s %s: %w", lead.Lead.Kind, lead.ID, err)
	}
	return nil
}

// Refresh gives rows that were saved without their runs those runs, as they stand now.
func Refresh(ctx context.Context, runs *ledger.Ledger, rows []*Row) error {
	for _, row := range rows {
		if row.RunID == "" {
			continue
		}
		r, err := runs.Load(ctx, row.RunID)
		switch {
		case errors.Is(err, ledger.ErrNoRun):
			row.Status = Discarded
			continue
		case err != nil:
			return fmt.Errorf("read the run of %s: %w", row.ID, err)
		case r.Status.Live():
			row.Began = r.Started
			row.Activity = r.Activity
		default:
			row.Run = new(r.Whole())
		}
		// Any other status is the group's own word on the run.
		if row.Status.Live() {
			row.Status = r.Status
		}
	}
	return nil
}
