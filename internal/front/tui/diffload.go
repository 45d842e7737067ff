package tui

import (
	"fmt"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

const (
	// diffBytes bounds the diff that is read into memory.
	diffBytes = 64 << 20
	// restFactor is how many times as long as the reading of a live diff took the screen waits before the next.
	// That leaves the processor to the delegate, however large the project is.
	restFactor = 20
)

// loadDiff reads the open run's diff. That of a live run is read beside the screen, and again now and then.
func (m *model) loadDiff() {
	d := m.open
	r := d.run
	switch {
	case d.diffIsFinal:
	case !r.Status.Live():
		d.diffIsFinal = true
		loaded, err := readDiff(m.outcomeOf(r))
		m.setDiff(d, loaded, err)
	case !d.peeking && time.Now().After(d.nextPeek):
		d.peeking = true
		m.workers.Go(func() { m.peek(d, r) })
	}
}

// peek reads a live run's work so far. It runs beside the screen.
func (m *model) peek(d *detail, r record.Result) {
	began := time.Now()
	var loaded *diff
	err := m.core.Ledger.UseWorkSoFar(m.ctx, r, func(r record.Result) (err error) {
		loaded, err = readDiff(r)
		return err
	})
	rest := min(restFactor*time.Since(began), 10*time.Second)
	m.send(func() {
		d.peeking = false
		d.nextPeek = time.Now().Add(rest)
		if !d.diffIsFinal && d == m.open {
			m.setDiff(d, loaded, err)
			m.loadView()
		}
	})
}

// readDiff returns nil for a run without a patch.
func readDiff(r record.Result) (*diff, error) {
	patch := ""
	if r.Patch != nil {
		var err error
		patch, err = text.ReadFile(*r.Patch, diffBytes)
		if err != nil {
			return nil, fmt.Errorf("read the diff (\"locum diff\" has no limit): %w", err)
		}
	}
	return newDiff(patch, r), nil
}

// setDiff shows a diff in place of the one before. The cursor and the comments stay with their lines.
func (m *model) setDiff(d *detail, loaded *diff, err error) {
	if err != nil {
		m.fail(err)
	}
	if loaded != nil {
		if d.diff != nil {
			loaded.takePlaceOf(d.diff)
		}
		comments := m.comments[d.run.ID]
		for i := range comments {
			comments[i].index = loaded.find(comments[i].line)
		}
	}
	d.diff = loaded
}

// whyNoDiff says why the diff's view is empty.
func (d *detail) whyNoDiff() string {
	switch {
	case !d.run.Status.Live():
		return "There is no patch to show."
	case d.nextPeek.IsZero():
		return "Reading the work so far…"
	default:
		return "The delegate has changed nothing yet."
	}
}
