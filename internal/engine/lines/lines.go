// Package lines splits an agent's output into JSON records, in bounded memory.
package lines

import (
	"bytes"
	"encoding/json"
	"io"
)

const (
	// DefaultLimit is the size of the longest line that is kept, in bytes.
	DefaultLimit = 32 << 20
	// headSize is how much of an oversized line is kept, to tell what it was.
	headSize = 512
)

// Kind says what a line holds.
type Kind int

// The kinds of line.
const (
	// Record is a valid JSON object.
	Record Kind = iota
	// Noise is any other text, such as a banner or a record that was cut off.
	Noise
	// Oversized is a line past the limit. Only its start is kept.
	Oversized
)

// Line is one line that is not blank, without the space around it.
type Line struct {
	Kind Kind
	// Data is valid only until the handler returns.
	Data []byte
}

// Writer hands each line that is written to it to Handle. Only a line feed ends a line.
type Writer struct {
	Handle func(Line)
	// Limit replaces DefaultLimit.
	Limit int

	pending   []byte
	oversized bool
}

// Write never fails.
func (w *Writer) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		piece, ended := bytes.CutSuffix(piece, []byte("\n"))
		w.add(piece)
		if ended {
			w.Flush()
		}
	}
	return len(p), nil
}

func (w *Writer) add(piece []byte) {
	limit := w.Limit
	if limit == 0 {
		limit = DefaultLimit
	}
	if w.oversized {
		return
	}
	room := limit - len(w.pending)
	w.pending = append(w.pending, piece[:min(room, len(piece))]...)
	if len(piece) > room {
		w.oversized = true
		w.pending = bytes.Clone(w.pending[:min(headSize, len(w.pending))])
	}
}

// Flush hands over a last line that has no line feed. Call it when the stream has ended.
func (w *Writer) Flush() {
	data := bytes.TrimSpace(bytes.TrimPrefix(w.pending, []byte("\ufeff")))
	switch {
	case w.oversized:
		w.Handle(Line{Oversized, data})
	case len(data) == 0:
	case data[0] == '{' && json.Valid(data):
		w.Handle(Line{Record, data})
	default:
		w.Handle(Line{Noise, data})
	}
	w.pending, w.oversized = w.pending[:0], false
}

// Read hands each line of r to handle, as soon as it is complete, until r ends.
func Read(r io.Reader, handle func(Line)) error {
	w := Writer{Handle: handle}
	_, err := io.Copy(&w, r)
	w.Flush()
	return err
}
