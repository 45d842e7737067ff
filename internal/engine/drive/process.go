package drive

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/locum/locum/internal/engine/lines"
	"github.com/locum/locum/internal/util/launch"
)

// Exit is how a turn's process ended.
type Exit struct {
	Code int
	// Said is the end of its standard error, or else of the output that was no record.
	Said string
}

// String describes the ending, for an agent that gave no verdict of its own.
func (e Exit) String() string {
	s := fmt.Sprintf("ended with exit code %d and no result", e.Code)
	if e.Said != "" {
		s += ": " + e.Said
	}
	return s
}

// Stream runs c to its end and hands each JSON record of its output to handle.
// The error is for a process that could not be run.
func Stream(ctx context.Context, t *Turn, c launch.Command, handle func(data []byte)) (Exit, error) {
	var stderr, noise Clipped
	skipped := false
	stdout := lines.Writer{Handle: func(l lines.Line) {
		switch l.Kind {
		case lines.Record:
			handle(l.Data)
		case lines.Noise:
			_, _ = fmt.Fprintf(&noise, "%s\n", l.Data)
			if t.OnNoise != nil {
				t.OnNoise(l.Data)
			}
		case lines.Oversized:
			skipped = true
		}
	}}
	c.Stdout, c.Stderr = &stdout, &stderr
	code, err := launch.Run(ctx, t.Launcher, c)
	if err != nil {
		return Exit{}, err
	}
	stdout.Flush()
	if skipped {
		t.Warn(fmt.Sprintf("a record of more than %d MB in the agent's output was skipped", lines.DefaultLimit>>20))
	}
	t.ExitCode = &code
	if said := stderr.Tail(); said != "" {
		return Exit{code, said}, nil
	}
	return Exit{code, noise.Tail()}, nil
}

// Decoding returns a handler that decodes each record first.
// A field of an unexpected type stays empty: agents reuse names, and add to their formats.
func Decoding[T any](handle func(T)) func([]byte) {
	return func(data []byte) {
		var value T
		_ = json.Unmarshal(data, &value)
		handle(value)
	}
}
