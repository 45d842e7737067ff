package verify

import (
	"context"
	"sync"

	"github.com/locum/locum/internal/run/snapshot"
)

// mostSpares is enough for all three passes of a patch to run side by side.
const mostSpares = 3

// spares are further workspaces that hold the run's base. They are kept until the run ends,
// because no more can be made once the user has changed the project.
type spares struct {
	free chan *snapshot.Copy

	// mu is held while one is made, so that nobody waits for a workspace that then cannot be made.
	mu sync.Mutex
	// held counts those that are free or in use.
	held int
}

func newSpares() *spares { return &spares{free: make(chan *snapshot.Copy, mostSpares)} }

// add takes over a workspace that the caller has made.
func (s *spares) add(c *snapshot.Copy) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held++
	s.put(c)
}

// get returns a workspace, which it makes with take or waits for if none is free. The caller gives it back with put.
func (s *spares) get(ctx context.Context, take func(context.Context) (*snapshot.Copy, error)) (*snapshot.Copy, error) {
	if c, err := s.grow(ctx, take); c != nil || err != nil {
		return c, err
	}
	select {
	case c := <-s.free:
		return c, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// grow returns a free workspace or a new one. It returns neither that nor an error if the caller must wait for one that is in use.
func (s *spares) grow(ctx context.Context, take func(context.Context) (*snapshot.Copy, error)) (*snapshot.Copy, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case c := <-s.free:
		return c, nil
	default:
	}
	if s.held < mostSpares {
		c, err := take(ctx)
		if err == nil {
			s.held++
			return c, nil
		}
		if s.held == 0 {
			return nil, err
		}
	}
	return nil, nil //nolint:nilnil // All that there can be are in use.
}

// holdsAny reports whether there is a workspace, free or in use.
func (s *spares) holdsAny() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.held > 0
}

func (s *spares) put(c *snapshot.Copy) { s.free <- c }

// release frees them all. None may be in use.
func (s *spares) release() {
	for len(s.free) > 0 {
		// A spare holds no work, so nothing is lost if it cannot be freed.
		_ = (<-s.free).Release()
	}
	s.held = 0
}
