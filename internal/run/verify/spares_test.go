package verify

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/locum/locum/internal/run/snapshot"
)

func TestNobodyWaitsForASpareThatCannotBeMade(t *testing.T) {
	// The bubble fails the test if a caller waits for ever.
	synctest.Test(t, func(t *testing.T) {
		changed := errors.New("the project has changed")
		take := func(context.Context) (*snapshot.Copy, error) {
			runtime.Gosched()
			return nil, changed
		}
		s := newSpares()
		var callers sync.WaitGroup
		for range 20 {
			callers.Go(func() {
				if _, err := s.get(t.Context(), take); !errors.Is(err, changed) {
					t.Errorf("got %v, want the reason why none can be made", err)
				}
			})
		}
		callers.Wait()
	})
}
