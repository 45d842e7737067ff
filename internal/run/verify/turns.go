package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/filelock"
)

// leastPatience is added to every wait that follows from a pass's time, since short passes vary the most.
const leastPatience = 5 * time.Second

// awaitTurn keeps a pass from disturbing others, and from being disturbed. The caller ends its turn with the function.
//
// Checks that use the host's network may bind the same port or fill the same database, so they take turns over all projects.
// A pass in the background is given up before it could.
func (v *Verifier) awaitTurn(ctx context.Context, p pass) (end func(), err error) {
	waiting := func() {
		if !p.background {
			v.Emit(record.Begin(record.AwaitChecks))
		}
	}
	if !v.Site.ChecksShareNetwork() || p.background {
		return v.awaitProcessor(ctx, p, waiting)
	}
	ports, err := filelock.Exclusive(ctx, v.Ledger.Store.PortsLock(), waiting)
	if err != nil {
		return nil, fmt.Errorf("wait for other checks: %w", err)
	}
	freeProcessor, err := v.awaitProcessor(ctx, p, waiting)
	if err != nil {
		return nil, errors.Join(err, ports.Close())
	}
	return func() {
		freeProcessor()
		ports.Close()
	}, nil
}

// awaitProcessor lets a project's passes run side by side. One that wants to be alone waits a while for that, but not for ever:
// another run's base pass may hang.
func (v *Verifier) awaitProcessor(ctx context.Context, p pass, waiting func()) (end func(), err error) {
	patient := ctx
	if !p.isEarly {
		var cancel context.CancelFunc
		patient, cancel = context.WithTimeout(ctx, cmp.Or(p.aloneWithin, leastPatience))
		defer cancel()
	}
	var lock *flock.Flock
	if path := v.Ledger.Store.PassesLock(v.Site.Project.Root); p.aloneWithin > 0 {
		lock, err = filelock.Exclusive(patient, path, waiting)
	} else {
		lock, err = filelock.Shared(patient, path)
	}
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return func() {}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("wait for other checks: %w", err)
	}
	return func() { lock.Close() }, nil
}
