package store

import (
	"os"
	"path/filepath"
	"time"

	"github.com/locum/locum/internal/record"
)

// RunsChanged returns when a run was last published or removed, or the zero time if there has been none.
func (s Store) RunsChanged() time.Time {
	info, err := os.Stat(s.Bundle(""))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// EventsSize returns the size of a run's log of events, which grows with each of them.
func (s Store) EventsSize(id string) int64 {
	info, err := os.Stat(filepath.Join(s.Bundle(id), record.EventsFile))
	if err != nil {
		return 0
	}
	return info.Size()
}
