package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/snapshot"
	"github.com/locum/locum/internal/store"
)

// hooks tell whoever started a run how it goes. Any of them may be nil.
type hooks struct {
	// OnCreated is called once the run has its id.
	OnCreated func(id string)
	// OnSnapshot is called once, when the starter need wait no longer: later edits cannot reach the run, or it is queued.
	OnSnapshot func()
	OnEvent    record.Watcher
	// Partner makes the run's snapshot the same as those of other runs.
	Partner *snapshot.Partner
}

// supervisor is this process's hold on a live run: its lock, its event log and the places that it has in queues.
type supervisor struct {
	store  store.Store
	id     string
	live   *store.Live
	cancel context.CancelFunc
	hooks  hooks
	// brokenPipe keeps a reader that goes away from killing the process.
	brokenPipe chan os.Signal
	// held are the locks that the run keeps until it is over.
	held []io.Closer
	// unsaved is true while the workspace holds work that the bundle does not.
	unsaved bool

	// mu guards what follows, since copies and checks report from other goroutines.
	mu     sync.Mutex
	events *store.EventLog
	// stage is the event that began what the run is doing now.
	stage record.Event
}

// supervise gives header its id, and publishes the run. The context that it returns also ends when another process cancels that.
func supervise(ctx context.Context, runs store.Store, request record.Request, header *record.Result, h hooks) (context.Context, *supervisor, error) {
	ctx, cancel := context.WithCancel(ctx)
	live, err := runs.Create(request, header, cancel)
	if err != nil {
		cancel()
		return nil, nil, err
	}
	events, err := runs.OpenEvents(header.ID)
	if err != nil {
		cancel()
		return nil, nil, errors.Join(fmt.Errorf("open the run's event log: %w", err), live.Abandon())
	}
	s := &supervisor{store: runs, id: header.ID, live: live, cancel: cancel, hooks: h, events: events, brokenPipe: make(chan os.Signal, 1)}
	signal.Notify(s.brokenPipe, syscall.SIGPIPE)
	if h.OnCreated != nil {
		h.OnCreated(header.ID)
	}
	return ctx, s, nil
}

// emit logs an event, and passes it on to the starter. It is safe for concurrent use.
func (s *supervisor) emit(e record.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e.Time = time.Now().UTC()
	s.events.Add(e)
	if e.FromCore() && (e.Stage != record.Copy || e.Total == 0) {
		s.endStage()
		s.stage = e
	}
	if s.hooks.OnEvent != nil {
		s.hooks.OnEvent(e)
	}
}

// endStage writes to the debug log how long the current stage took. The caller holds mu.
func (s *supervisor) endStage() {
	switch e := s.stage; e.Kind {
	case record.StageEvent:
		slog.Debug("stage", "run", s.id, "stage", e.Stage, "duration", time.Since(e.Time))
	case record.CheckEvent:
		slog.Debug("check", "run", s.id, "pass", e.Pass, "line", e.Text, "duration", time.Since(e.Time))
	}
}

// closeEvents ends the event log. Every line was written through, so closing it cannot lose any.
func (s *supervisor) closeEvents() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endStage()
	_ = s.events.Close()
}

// save replaces the live result. The last result does not depend on it, so a failure is passed over.
func (s *supervisor) save(r record.Result) { _ = s.store.Save(r) }

// releaseStarter tells whoever started the run that it need wait no longer.
func (s *supervisor) releaseStarter() {
	if s.hooks.OnSnapshot != nil {
		s.hooks.OnSnapshot()
		s.hooks.OnSnapshot = nil
	}
}

// markUnsaved records that the workspace is about to hold work which recovery would have to save.
func (s *supervisor) markUnsaved() error {
	if err := s.live.SetDirty(true); err != nil {
		return fmt.Errorf("mark the workspace as in use: %w", err)
	}
	s.unsaved = true
	return nil
}

// markSaved records that the bundle has all the work in the workspace.
func (s *supervisor) markSaved() error {
	s.unsaved = false
	if err := s.live.SetDirty(false); err != nil {
		return fmt.Errorf("mark the patch as saved: %w", err)
	}
	return nil
}

// release ends the hold. A run that is not sealed is left as a crash would leave it, to be recovered later.
// The locks would also go with the process, so errors change nothing.
func (s *supervisor) release(sealed bool) {
	for _, lock := range s.held {
		_ = lock.Close()
	}
	if sealed {
		_ = s.live.Close()
	} else {
		_ = s.live.Abandon()
	}
	s.cancel()
	signal.Stop(s.brokenPipe)
}
