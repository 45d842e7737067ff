// Package caplog writes a log file of bounded size that keeps the start and the end of its input.
package caplog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
)

// maxTail bounds the memory of a Writer, whatever its limit.
const maxTail = 1 << 20

// Writer is a capped log. It is safe for concurrent use.
//
// The head goes straight to the file, so a follower sees it and it survives a kill.
// What comes after it is held in a ring, and Close appends the ring's content.
type Writer struct {
	mu      sync.Mutex
	file    *os.File // nil once closed
	room    int64    // bytes of head still free
	tailCap int64
	ring    []byte
	past    int64 // bytes written after the head
	err     error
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
	return &Writer{file: file, room: limit - tail, tailCap: tail}, nil
}

// Write fails only after Close. A failure of the disk is kept for Close to report,
// so that a full disk does not break the pipe of the process being logged.
func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.file == nil {
		return 0, fs.ErrClosed
	}
	head := min(w.room, int64(len(p)))
	w.emit(p[:head])
	w.room -= head
	for rest := p[head:]; len(rest) > 0; {
		if w.ring == nil {
			w.ring = make([]byte, w.tailCap)
		}
		n := copy(w.ring[w.past%w.tailCap:], rest)
		w.past += int64(n)
		rest = rest[n:]
	}
	return len(p), nil
}

// Close appends the tail and reports the first failure to write. Closing twice is safe.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.file == nil {
		return w.err
	}
	if lost := w.past - w.tailCap; lost > 0 {
		w.emit(fmt.Appendf(nil, "\n[… %d bytes left out …]\n", lost))
		w.emit(w.ring[w.past%w.tailCap:])
		w.emit(w.ring[:w.past%w.tailCap])
	} else {
		w.emit(w.ring[:w.past])
	}
	w.err = errors.Join(w.err, w.file.Close())
	w.file, w.ring = nil, nil
	return w.err
}

func (w *Writer) emit(p []byte) {
	if w.err == nil && len(p) > 0 {
		_, w.err = w.file.Write(p)
	}
}
