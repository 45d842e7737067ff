package tap

import (
	"bytes"
	"io"
	"os"
	"slices"

	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/secret"
)

// keysIn returns the credentials among the variables that these patterns pass on, the longest first.
func keysIn(patterns []string) (keys [][]byte) {
	var environ []string
	for _, name := range sandbox.Named(patterns) {
		environ = append(environ, name+"="+os.Getenv(name))
	}
	for _, key := range secret.Keys(environ) {
		keys = append(keys, []byte(key))
	}
	return keys
}

// mask takes keys out of a stream. An agent that runs `env` prints its own, and bundles get shared.
type mask struct {
	to   io.Writer
	keys [][]byte
	// held is the end of the stream, while it may be the start of a key. No key has a line end, so no whole line waits.
	held []byte
}

func (m *mask) Write(b []byte) (int, error) {
	data := b
	if len(m.held) > 0 {
		data = slices.Concat(m.held, b)
	}
	for _, key := range m.keys {
		if bytes.Contains(data, key) {
			data = bytes.ReplaceAll(data, key, []byte(secret.Redacted))
		}
	}
	end := len(data)
	for _, key := range m.keys {
		for i := max(0, len(data)-len(key)+1); i < end; i++ {
			if bytes.HasPrefix(key, data[i:]) {
				end = i
			}
		}
	}
	m.held = append(m.held[:0], data[end:]...)
	_, err := m.to.Write(data[:end])
	return len(b), err
}

// flush writes what turned out to be no key.
func (m *mask) flush() {
	if len(m.held) > 0 {
		_, _ = m.to.Write(m.held) // the log has it, even if the engine no longer listens
		m.held = nil
	}
}
