package results

import "bytes"

// maxConsoleLine is the length at which a line of output is passed on before its end.
const maxConsoleLine = 64 << 10

// lineWriter calls each with every line that is written to it, line end included.
type lineWriter struct {
	each    func(line string)
	partial []byte
}

func (w *lineWriter) Write(piece []byte) (int, error) {
	for line := range bytes.Lines(piece) {
		w.partial = append(w.partial, line...)
		if line[len(line)-1] == '\n' || len(w.partial) >= maxConsoleLine {
			w.flush()
		}
	}
	return len(piece), nil
}

// flush passes on a line that has no end.
func (w *lineWriter) flush() {
	if len(w.partial) > 0 {
		w.each(string(w.partial))
		w.partial = w.partial[:0]
	}
}
