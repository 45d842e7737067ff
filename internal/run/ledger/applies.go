package ledger

import (
	"errors"
	"fmt"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/store"
)

// applies is a project's log of applies, arranged for looking things up. It is never changed once it is made.
type applies struct {
	// size is that of the file when it was read.
	size int64
	// applied says when each run's patch first landed.
	applied map[string]time.Time
	// successor gives for a run the first applied run that carries it on.
	successor map[string]string
	// earlier gives for a removed run the turns that came before it.
	earlier map[string][]string
}

// applies returns the log of the project at root. It reads the file only if that has grown.
func (l *Ledger) applies(root string) (applies, error) {
	size := l.Store.AppliesSize(root)
	l.mu.Lock()
	defer l.mu.Unlock()
	if known := l.logs[root]; known.size == size {
		return known, nil
	}
	entries, err := l.Store.Applies(root)
	if err != nil {
		return applies{}, err
	}
	log := applies{size: size, applied: map[string]time.Time{}, successor: map[string]string{}, earlier: map[string][]string{}}
	for _, e := range entries {
		log.add(e)
	}
	l.logs[root] = log
	return log, nil
}

func (a applies) add(e store.Entry) {
	switch e.Action {
	case store.Removed:
		a.earlier[e.Run] = e.Earlier
	case store.Applied:
		if _, again := a.applied[e.Run]; again {
			return
		}
		a.applied[e.Run] = e.Time
		for _, id := range e.Earlier {
			if a.successor[id] == "" {
				a.successor[id] = e.Run
			}
		}
	}
}

// RecordApply logs that the patches of these runs have landed in the project at root.
// A combined run brings the runs that it is made of with it.
func (l *Ledger) RecordApply(root string, ids []string) error {
	entries, err := l.applyEntries(ids, time.Now().UTC())
	if err == nil {
		err = l.Store.AppendApplies(root, entries...)
	}
	if err != nil {
		return fmt.Errorf("the patch was applied, but that could not be recorded: %w", err)
	}
	return nil
}

func (l *Ledger) applyEntries(ids []string, when time.Time) ([]store.Entry, error) {
	var entries []store.Entry
	for _, id := range ids {
		entry := store.Entry{Time: when, Action: store.Applied, Run: id}
		r, err := l.Store.Result(id)
		if errors.Is(err, ErrNoRun) {
			entries = append(entries, entry)
			continue
		}
		if err != nil {
			return nil, err
		}
		request, err := l.Request(id)
		if err != nil {
			return nil, err
		}
		parts, err := l.applyEntries(request.Combine, when)
		if err != nil {
			return nil, err
		}
		entry.Earlier = l.earlierTurns(r)
		entries = append(append(entries, entry), parts...)
	}
	return entries, nil
}

// recordRemoval logs what would otherwise be lost with a run's record: the turns before it, and that its work has landed.
func (l *Ledger) recordRemoval(r record.Result) error {
	log, err := l.applies(r.Project)
	if err != nil {
		return err
	}
	earlier := l.earlierTurns(r)
	var entries []store.Entry
	// An apply by the first release is known only from the records of the run's own conversation.
	_, logged := log.applied[r.ID]
	if landed := l.Landed(r.Project, r.ID); !landed.IsZero() && !logged && log.successor[r.ID] == "" {
		entries = append(entries, store.Entry{Time: landed, Action: store.Applied, Run: r.ID, Earlier: earlier})
	}
	if len(earlier) > 0 {
		entries = append(entries, store.Entry{Time: time.Now().UTC(), Action: store.Removed, Run: r.ID, Earlier: earlier})
	}
	if len(entries) == 0 {
		return nil
	}
	return l.Store.AppendApplies(r.Project, entries...)
}
