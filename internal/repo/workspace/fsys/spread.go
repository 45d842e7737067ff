package fsys

import (
	"context"
	"runtime"
	"slices"
	"sync"
)

// Workers is how many folders are worked on at once. It also bounds the open files.
func Workers() int { return min(runtime.GOMAXPROCS(0), 12) }

// Spread calls do for each job, and for each job that do returns, on several goroutines. It stops at the first error.
func Spread[T any](ctx context.Context, workers int, jobs []T, do func(T) ([]T, error)) error {
	var (
		mu      sync.Mutex
		changed = sync.NewCond(&mu)
		stack   = slices.Clone(jobs)
		busy    int
		failure error
		group   sync.WaitGroup
	)
	work := func() {
		mu.Lock()
		defer mu.Unlock()
		for failure == nil && len(stack)+busy > 0 {
			if len(stack) == 0 {
				changed.Wait()
				continue
			}
			job := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			busy++
			mu.Unlock()
			more, err := do(job)
			if ctx.Err() != nil {
				err = context.Cause(ctx)
			}
			mu.Lock()
			busy--
			stack = append(stack, more...)
			if failure == nil {
				failure = err
			}
			changed.Broadcast()
		}
	}
	for range workers - 1 {
		group.Go(work)
	}
	work()
	group.Wait()
	return failure
}
