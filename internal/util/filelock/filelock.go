// Package filelock waits for file locks. A blocking lock cannot be cancelled, so a waiter tries again at intervals.
package filelock

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Interval is the usual time between two tries.
const Interval = 100 * time.Millisecond

// Poll calls try at once, and then at each interval, until it reports true or fails.
// If ctx ends first, Poll returns the cause.
func Poll(ctx context.Context, interval time.Duration, try func() (bool, error)) error {
	for {
		done, err := try()
		if done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(interval):
		}
	}
}

// Exclusive takes the lock at path, making its folder if need be. If it has to wait, it first calls waiting, which may be nil.
func Exclusive(ctx context.Context, path string, waiting func()) (*flock.Flock, error) {
	return take(ctx, path, (*flock.Flock).TryLock, waiting)
}

// Shared takes the lock at path in a way that keeps out only an exclusive holder.
func Shared(ctx context.Context, path string) (*flock.Flock, error) {
	return take(ctx, path, (*flock.Flock).TryRLock, nil)
}

func take(ctx context.Context, path string, try func(*flock.Flock) (bool, error), waiting func()) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("make the folder for a lock: %w", err)
	}
	lock := flock.New(path)
	err := Poll(ctx, Interval, func() (bool, error) {
		held, err := try(lock)
		if err != nil {
			return false, fmt.Errorf("take a lock: %w", err)
		}
		if !held && waiting != nil {
			waiting()
			waiting = nil
		}
		return held, nil
	})
	if err != nil {
		return nil, err
	}
	return lock, nil
}
