package desk

import (
	"slices"
	"sync"

	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// rowLimit is how many runs get a row, so that the transcript keeps most of the screen.
const rowLimit = 8

// liveRows shows a row above Pi's editor for each run that was left going, the oldest first.
type liveRows struct {
	mu   sync.Mutex
	rows []liveRow
}

type liveRow struct{ id, line string }

// set says what a run is doing. progress is inert, and names the run.
func (l *liveRows) set(pi wire.Pi, r record.Result, progress string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	line := term.Fit(text.Line(r.Title, 30), 30) + "  " + pi.Style().Dim(progress)
	if i := slices.IndexFunc(l.rows, func(row liveRow) bool { return row.id == r.ID }); i >= 0 {
		l.rows[i].line = line
	} else {
		l.rows = append(l.rows, liveRow{id: r.ID, line: line})
	}
	l.show(pi)
}

func (l *liveRows) remove(pi wire.Pi, id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rows = slices.DeleteFunc(l.rows, func(row liveRow) bool { return row.id == id })
	l.show(pi)
}

func (l *liveRows) show(pi wire.Pi) {
	lines := []string{}
	for _, row := range l.rows[:min(len(l.rows), rowLimit)] {
		lines = append(lines, row.line)
	}
	if rest := len(l.rows) - rowLimit; rest > 0 {
		lines = append(lines, "and "+text.Count(rest, "more run"))
	}
	pi.Rows(lines)
}
