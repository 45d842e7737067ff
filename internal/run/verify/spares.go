package verify

import (
	"context"
	"sync/atomic"

	"github.com/locum/locum/internal/run/snapshot"
)

// mostSpares is enough for the patched pass and the original tests to run side by side.
const mostSpares = 2

// spares are further workspaces that hold the run's base. They are kept until the run ends,
// because no more can be made once the user has changed the project.
type spares struct {
	free chan *snapshot.Copy
	// held counts those that are free, in use or being made.
	held atomic.Int32
}

func newSpares() *spares { return &spares{free: make(chan *snapshot.Copy, mostSpares)} }

// add takes over a workspace that the caller has made.
func (s *spares) add(c *snapshot.Copy) {
	s.held.Add(1)
	s.put(c)
}

// get returns a workspace, which it makes with take or waits for if none is free. The caller gives it back with put.
func (s *spares) get(ctx context.Context, take func(context.Context) (*snapshot.Copy, error)) (*snapshot.Copy, error) {
	select {
	case c := <-s.free:
		return c, nil
	default:
	}
	others := s.held.Add(1) - 1
	if others < mostSpares {
		c, err := take(ctx)
		if err == nil {
			return c, nil
		}
		if others == 0 {
			s.held.Add(-1)
			return nil, err
		}
	}
	s.held.Add(-1)
	select {
	case c := <-s.free:
		return c, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (s *spares) put(c *snapshot.Copy) { s.free <- c }

// release frees them all. None may be in use.
func (s *spares) release() {
	for len(s.free) > 0 {
		// A spare holds no work, so nothing is lost if it cannot be freed.
		_ = (<-s.free).Release()
	}
	s.held.Store(0)
}
