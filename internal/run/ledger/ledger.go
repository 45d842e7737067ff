// Package ledger answers questions about runs: which there are, how each stands, what it builds on, and whether it has
// been applied. Whoever asks about a run whose supervisor has died also recovers it.
package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/store"
	"github.com/locum/locum/internal/store/cache"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/usage"
)

// ErrNoRun is wrapped by errors about a reference that names no run, or several.
var ErrNoRun = store.ErrNoRun

// Ledger reads the store, where all its state is. Any number may work side by side, and each is safe for concurrent use.
type Ledger struct {
	Store store.Store
	Cache cache.Cache
	// Tidy, if set, does for a dead run's engine what the end of its turn would have done.
	Tidy func(context.Context, record.Result) error

	// mu guards logs, which holds each project's log of applies as it was last read.
	mu   sync.Mutex
	logs map[string]applies
}

// New returns the ledger of the store in paths.
func New(paths config.Paths) *Ledger {
	runs := store.Store{Dir: paths.Store}
	return &Ledger{Store: runs, Cache: cache.Cache{Dir: paths.Cache, Store: runs}, logs: map[string]applies{}}
}

// Stored returns a run as it was last recorded, with the time of its apply. A live run may have died since.
func (l *Ledger) Stored(id string) (record.Result, error) {
	r, err := l.Store.Result(id)
	if err != nil {
		return r, err
	}
	log, err := l.applies(r.Project)
	r.Applied = log.appliedAt(r)
	return r, err
}

// Load returns a run as it stands: with its latest activity if it is alive, and recovered if it has died.
func (l *Ledger) Load(ctx context.Context, id string) (record.Result, error) {
	r, err := l.Stored(id)
	if err != nil || !r.Status.Live() {
		return r, err
	}
	alive, err := l.Store.Alive(id)
	if err != nil {
		return r, fmt.Errorf("see whether run %s is alive: %w", id, err)
	}
	if !alive {
		return l.recover(ctx, r)
	}
	r.Phase = record.StartingPhase
	for i, e := range l.Store.LastEvents(id) {
		r.Activity = cmp.Or(text.Line(e.Activity(), 120), r.Activity)
		if i == 0 && !e.FromCore() {
			// The agent has said so much that the start of its turn is further back.
			r.Phase = record.WorkingPhase
		}
		r.Phase = cmp.Or(e.Phase(), r.Phase)
	}
	return r, nil
}

// Request returns what a run was asked.
func (l *Ledger) Request(id string) (record.Request, error) { return l.Store.Request(id) }

// Events calls each for every event that a run has had so far.
func (l *Ledger) Events(id string, each record.Watcher) error {
	_, err := l.Store.ReadEvents(id, 0, each)
	return err
}

// Launch returns the last process of a finished run's delegate, or nil if none started.
func (l *Ledger) Launch(id string) (*record.Launch, error) { return store.ReadLaunch(l.Bundle(id)) }

// Bundle is the folder of a run. With an empty id it is the folder of all bundles.
func (l *Ledger) Bundle(id string) string { return l.Store.Bundle(id) }

// Folder names a place in the store where a front may keep its own notes about key, such as a session's name.
func (l *Ledger) Folder(front, key string) string {
	return filepath.Join(l.Store.Dir, front, store.Key(key))
}

// Patch opens a run's patch.
func (l *Ledger) Patch(id string) (*patch.Patch, error) { return patch.Load(l.PatchDir(id)) }

// KeptDir is the folder of the work that a run holds beside its patch.
func (l *Ledger) KeptDir(id string) string { return filepath.Join(l.Bundle(id), record.KeptDir) }

// PatchDir is the folder of a run's patch.
func (l *Ledger) PatchDir(id string) string { return filepath.Join(l.Bundle(id), record.PatchDir) }

// WithPatch returns r with the files and the diff of p.
func WithPatch(r record.Result, p *patch.Patch) record.Result {
	r.Files = p.Stats()
	r.ChangedPaths = p.Paths()
	r.Pins = p.Pins
	r.Patch = nil
	if !p.Empty() {
		r.Patch = new(p.DiffFile())
	}
	r.Warn(lineEndWarnings(r.Files)...)
	return r
}

// lineEndWarnings name the files whose every line has another ending, which a diff does not show plainly.
func lineEndWarnings(files []record.FileStat) []string {
	flipped := map[string][]string{}
	for _, f := range files {
		if f.LineEnds != "" {
			flipped[f.LineEnds] = append(flipped[f.LineEnds], f.Path)
		}
	}
	var warnings []string
	for _, ends := range []string{"CRLF", "LF"} {
		if paths := flipped[ends]; len(paths) > 0 {
			warnings = append(warnings, "the patch changes every line end to "+ends+" in "+text.List(paths, 5))
		}
	}
	return warnings
}

// HasPatch returns an error that says why r has no patch to use, or nil.
func HasPatch(r record.Result) error {
	switch {
	case r.Status.Live():
		return fmt.Errorf("run %s is not over yet: \"locum wait %[1]s\" waits for it", r.ID)
	case r.Lead != nil:
		return fmt.Errorf("the %s %s ended without a patch of its own: \"locum show %[2]s\" lists its runs", r.Lead.Kind, r.ID)
	case r.Patch == nil:
		return fmt.Errorf("run %s ended as %s and has no patch", r.ID, r.Status)
	}
	return nil
}

// NotProof returns an error if r's patch is the user's own changes, which cannot be laid on the project a second time.
func NotProof(r record.Result) error {
	if r.IsProof() {
		return usage.Errorf("run %s proved your own changes, so its patch came from your files: name a delegate's run from \"locum list\"", r.ID)
	}
	return nil
}

// Discard deletes a finished run and its patch, and returns its id. It also takes a run whose record is damaged.
// The runs of a race or a team go with its lead, and "last" means what it does for GetWhole.
func (l *Ledger) Discard(ctx context.Context, dir, ref string) (string, error) {
	id, err := l.resolveWhole(dir, ref)
	if err != nil {
		return "", err
	}
	r, err := l.Load(ctx, id)
	if err != nil {
		// Whatever can still be read says what else to remove.
		r, _ = l.Store.Result(id)
		r.ID = id
		r.Thread = cmp.Or(r.Thread, id)
	}
	alive, err := l.Store.Alive(id)
	if err != nil {
		return "", fmt.Errorf("see whether run %s is alive: %w", id, err)
	}
	if alive {
		return "", fmt.Errorf("run %s is still going: stop it first with \"locum cancel %[1]s\"", id)
	}
	if err := l.stillRacing(r); err != nil {
		return "", err
	}
	if err := l.discardMembers(ctx, r); err != nil {
		return "", err
	}
	return id, errors.Join(l.Remove(r), l.Store.Forget(id))
}

// Remove deletes a finished run. What other runs need to know of it stays in the log of applies.
func (l *Ledger) Remove(r record.Result) error {
	if err := l.recordRemoval(r); err != nil {
		return err
	}
	return l.Store.Remove(r)
}

// Trim keeps the cache within the room that the store leaves under the disk limit.
// A pool may keep a workspace for each run at work, and for as many queued.
func (l *Ledger) Trim(s config.Settings) {
	l.Cache.Trim(int64(s.DiskLimit)-l.Store.Size(), 2*s.MaxRuns)
}
