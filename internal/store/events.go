package store

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

const (
	// eventsLimit is the size past which only the pipeline's own events are still logged.
	eventsLimit = 32 << 20
	// eventLimit bounds one event's text. The raw output has the rest.
	eventLimit = 16 << 10
)

// EventLog appends to a run's events. It is safe for concurrent use.
type EventLog struct {
	mu   sync.Mutex
	file *os.File
	size int
}

// OpenEvents starts a run's event log.
func (s Store) OpenEvents(id string) (*EventLog, error) {
	file, err := os.OpenFile(filepath.Join(s.Bundle(id), record.EventsFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	return &EventLog{file: file}, err
}

// Add logs e. Progress is not worth ending a run for, so a full disk only loses the line.
func (l *EventLog) Add(e record.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.size > eventsLimit && !e.FromCore() && e.Kind != record.Session {
		return
	}
	e.Text, e.Path = text.Clip(e.Text, eventLimit), text.Clip(e.Path, eventLimit)
	if line, err := json.Marshal(e); err == nil {
		n, _ := l.file.Write(append(line, '\n'))
		l.size += n
	}
}

// Close ends the log.
func (l *EventLog) Close() error { return l.file.Close() }

// ReadEvents calls each for the whole lines of a run's log from offset on, and returns the offset after them.
func (s Store) ReadEvents(id string, offset int64, each func(record.Event)) (int64, error) {
	file, err := os.Open(filepath.Join(s.Bundle(id), record.EventsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return offset, nil
	}
	if err != nil {
		return offset, err
	}
	defer file.Close()
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return offset, err
	}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return offset, nil
		}
		if err != nil {
			return offset, err
		}
		offset += int64(len(line))
		var e record.Event
		if json.Unmarshal(bytes.TrimSpace(line), &e) == nil {
			each(e)
		}
	}
}

// LastEvents returns about the last 64 KB of a run's events.
func (s Store) LastEvents(id string) []record.Event {
	info, err := os.Stat(filepath.Join(s.Bundle(id), record.EventsFile))
	if err != nil {
		return nil
	}
	var events []record.Event
	// A read that fails midway still gives the events before it.
	_, _ = s.ReadEvents(id, max(0, info.Size()-4*eventLimit), func(e record.Event) { events = append(events, e) })
	return slices.Clip(events)
}
