// Package desk looks after the runs that a Pi session starts: it shows their progress, asks before their patches
// are written, and sees to it that each ending is reported once, even if Pi was closed meanwhile.
package desk

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/front/tools"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
)

// The labels of a run that Pi started.
const (
	labelSession = "pi.session"
	// LabelMode is the mode of an agy delegation.
	LabelMode = "pi.mode"
	// LabelByUser is set when the user typed the task, so the result is theirs and not the model's.
	LabelByUser = "pi.by_user"
)

// Forever is a wait with no limit of its own.
const Forever time.Duration = math.MaxInt64

// Desk serves one Pi session. It is safe for concurrent use.
type Desk struct {
	core *run.Core
	// ctx bounds the watchers of runs that were left going.
	ctx      context.Context
	stop     context.CancelFunc
	watchers sync.WaitGroup
	// asking is held while a patch is on offer, so that none is offered twice. It guards offered.
	asking sync.Mutex
	// offered has the outcome of each offer that did not end in an apply, by run.
	offered map[string]Outcome
	// trusting is held while the user is asked to trust a project.
	trusting sync.Mutex
	// ledger guards the folder of unreported runs.
	ledger sync.Mutex
	live   liveRows
}

// New returns a desk that starts nothing yet.
func New(core *run.Core) *Desk {
	ctx, stop := context.WithCancel(context.Background())
	return &Desk{core: core, ctx: ctx, stop: stop, offered: map[string]Outcome{}}
}

// Close stops watching. The runs go on.
func (d *Desk) Close() {
	d.stop()
	d.watchers.Wait()
}

// unreported is a folder with an empty file for each run whose ending the session has yet to hear of.
func (d *Desk) unreported(pi wire.Pi) string {
	return d.core.Ledger.Folder("pi", pi.Session)
}

func (d *Desk) owed(pi wire.Pi, id string) bool {
	_, err := os.Stat(filepath.Join(d.unreported(pi), id))
	return err == nil
}

// Reported notes that the session hears of a run's ending now. It is true for the first caller only.
func (d *Desk) Reported(pi wire.Pi, id string) bool {
	d.ledger.Lock()
	defer d.ledger.Unlock()
	first := os.Remove(filepath.Join(d.unreported(pi), id)) == nil
	_ = os.Remove(d.unreported(pi)) // it stays while it has other runs
	return first
}

func (d *Desk) owe(pi wire.Pi, id string) error {
	d.ledger.Lock()
	defer d.ledger.Unlock()
	if err := os.MkdirAll(d.unreported(pi), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(d.unreported(pi), id), nil, 0o600)
}

// Start begins a background run. Follow it with Attend.
func (d *Desk) Start(ctx context.Context, pi wire.Pi, req record.Request) (record.Result, error) {
	return d.StartWith(ctx, pi, &req, func() (record.Result, error) { return d.core.Start(ctx, req) })
}

// Started reports whether this Pi session started r.
func Started(pi wire.Pi, r record.Result) bool { return r.Labels[labelSession] == pi.Session }

// Attend waits up to limit for a run, and leaves it going if it lasts longer. The user's abort cancels it; Pi's exit does not.
func (d *Desk) Attend(ctx context.Context, pi wire.Pi, r record.Result, limit time.Duration, progress func(string)) (record.Result, error) {
	r, err := d.await(ctx, r, limit, progress)
	switch {
	case err != nil:
		return r, err
	case !r.Status.Live():
		progress("run " + r.ID + ": " + string(r.Status))
		return r, nil
	case wire.Aborted(ctx):
		progress("run " + r.ID + ": stopping")
		return d.core.Ledger.Cancel(context.WithoutCancel(ctx), r.ID)
	case ctx.Err() != nil:
		return r, fmt.Errorf("run %s goes on, although Pi is closing: a message will bring its result when this session is open again", r.ID)
	}
	d.leave(pi, r)
	return r, nil
}

func (d *Desk) await(ctx context.Context, r record.Result, limit time.Duration, progress func(string)) (record.Result, error) {
	awaited, err := tools.New(d.core).Await(ctx, r, limit, progress)
	if err != nil {
		return r, err
	}
	return *awaited.Run, nil
}
