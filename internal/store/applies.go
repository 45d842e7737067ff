package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/locum/locum/internal/record"
)

// Action says what an Entry records.
type Action string

// The actions in a log of applies. A reader passes over one that it does not know.
const (
	// Applied means that the run's patch was written into the project.
	Applied Action = "applied"
	// AppliedPart means that some of it was. A part that completes the patch is logged as Applied.
	AppliedPart Action = "applied_part"
	// Undone means that an apply of the run was taken back.
	Undone Action = "undone"
	// Checked means that a later run began to check the run's patch.
	Checked Action = "checked"
	// Removed means that the run was deleted. The entry keeps the link to the turns before it.
	Removed Action = "removed"
)

// Entry is one line of a project's log of applies. The log only grows, and outlives the runs that it names.
type Entry struct {
	Time   time.Time `json:"time"`
	Action Action    `json:"action"`
	Run    string    `json:"run"`
	// Earlier are the runs that this one carries on, directly or not, newest first.
	Earlier []string `json:"earlier,omitempty"`
	// Apply names one apply, and its receipt. The entries of runs that landed together share it.
	// It is empty for an apply that was made before locum kept receipts.
	Apply string `json:"apply,omitempty"`
	// Unchanged is true for an apply that found every file as it should be, and so has no receipt.
	Unchanged bool `json:"unchanged,omitempty"`
	// Part is what was picked of the patch, and Pins are the submodules that moved.
	Part []record.Pick `json:"part,omitempty"`
	Pins []record.Pin  `json:"pins,omitempty"`
	// Check is the run that checks this one.
	Check string `json:"check,omitempty"`
}

func (s Store) appliesFile(root string) string {
	return filepath.Join(s.Project(root), "applies.jsonl")
}

// AppendApplies adds entries to the log of the project at root, in one write, and puts them on the disk.
func (s Store) AppendApplies(root string, entries ...Entry) error {
	// The first line end keeps these entries apart from a line that a crash cut short.
	lines := bytes.NewBufferString("\n")
	for _, e := range entries {
		if err := json.NewEncoder(lines).Encode(e); err != nil {
			return fmt.Errorf("encode the log of applies: %w", err)
		}
	}
	if err := os.MkdirAll(s.Project(root), 0o700); err != nil {
		return fmt.Errorf("open the log of applies: %w", err)
	}
	file, err := os.OpenFile(s.appliesFile(root), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return fmt.Errorf("open the log of applies: %w", err)
	}
	_, err = file.Write(lines.Bytes())
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("write the log of applies: %w", err)
	}
	return nil
}

// AppliesSize returns the size of a project's log, which changes whenever the log does.
func (s Store) AppliesSize(root string) int64 {
	info, err := os.Stat(s.appliesFile(root))
	if err != nil {
		return 0
	}
	return info.Size()
}

// Applies returns the whole entries in a project's log, oldest first.
func (s Store) Applies(root string) ([]Entry, error) {
	data, err := os.ReadFile(s.appliesFile(root))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the log of applies: %w", err)
	}
	var entries []Entry
	for line := range bytes.Lines(data) {
		var e Entry
		if len(line) > 1 && json.Unmarshal(line, &e) == nil {
			entries = append(entries, e)
		}
	}
	return entries, nil
}
