// Package caplog writes a log file of bounded size that keeps the start and the end of its input.
package caplog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"github.com/locum/locum/internal/util/text"
)

// maxTail bounds the memory of a Writer, whatever its limit.
const maxTail = 1 << 20

// Writer is a capped log. It is safe for concurrent use.
//
// The head goes straight to the file, so a follower sees it and it survives a kill.
// What comes after it is held in memory, and Close appends it.
type Writer struct {
	mu   sync.Mutex
	file *os.File // nil once closed
	ends *text.Ends
	err  error
}

// Create makes or empties the private file at path. Input of up to limit bytes is kept whole.
// Of longer input it keeps the last half of limit (at most 1 MiB), the rest of limit from the start,
// and between them a line that says how much is missing.
func Create(path string, limit int64) (*Writer, error) {
	if limit < 2 {
		return nil, fmt.Errorf("create %s: a limit of %d bytes leaves no room", path, limit)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	tail := min(limit/2, maxTail)
	return &Writer{file: file, ends: text.NewEnds(limit-tail, tail)}, nil
}

// Write fails only after Close. A failure of the disk is kept for Close to report,
// so that a full disk does not break the pipe of the process being logged.
func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.file == nil {
		return 0, fs.ErrClosed
	}
	w.emit(w.ends.Add(p))
	return len(p), nil
}

// Close appends the tail and reports the first failure to write. Closing twice is safe.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.file == nil {
		return w.err
	}
	w.emit(w.ends.Rest())
	w.err = errors.Join(w.err, w.file.Close())
	w.file = nil
	w.ends = nil
	return w.err
}

func (w *Writer) emit(p []byte) {
	if w.err == nil && len(p) > 0 {
		_, w.err = w.file.Write(p)
	}
}
