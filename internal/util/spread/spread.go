// Package spread shares many small steps among the processors.
package spread

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// batch is how many steps one goroutine takes at a time. No more than that are taken in order.
const batch = 16

// Each calls do for each number below count, on several goroutines. After an error it begins no further call.
func Each(count int, do func(i int) error) error {
	var failed atomic.Bool
	doBatch := func(first int) error {
		for i := first; i < min(first+batch, count) && !failed.Load(); i++ {
			if err := do(i); err != nil {
				failed.Store(true)
				return err
			}
		}
		return nil
	}
	if count <= batch {
		return doBatch(0)
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for first := 0; first < count; first += batch {
		group.Go(func() error { return doBatch(first) })
	}
	return group.Wait()
}
