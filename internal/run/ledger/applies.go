package ledger

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/store"
	"github.com/locum/locum/internal/util/lists"
)

// applies is a project's log of applies, arranged for looking things up. It is never changed once it is made.
type applies struct {
	// size is that of the file when it was read.
	size int64
	// standing are the entries of the applies that have not been undone, oldest first.
	standing []store.Entry
	// applied says when each run's whole patch first landed, and undone when an apply of it was last taken back.
	applied, undone map[string]time.Time
	// successor gives for a run the first applied run that carries it on.
	successor map[string]string
	// earlier gives for a removed run the turns that came before it.
	earlier map[string][]string
	// checks gives for a run the runs that have checked its patch since, oldest first.
	checks map[string][]string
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
	log := arrange(entries)
	log.size = size
	l.logs[root] = log
	return log, nil
}

func arrange(entries []store.Entry) applies {
	log := applies{
		applied: map[string]time.Time{}, undone: map[string]time.Time{},
		successor: map[string]string{}, earlier: map[string][]string{}, checks: map[string][]string{},
	}
	// Recovery may write an entry a second time, so one run in one apply counts once.
	type landing struct{ apply, run string }
	settled := map[landing]bool{}
	for _, e := range entries {
		switch e.Action {
		case store.Removed:
			log.earlier[e.Run] = e.Earlier
		case store.Checked:
			log.checks[e.Run] = append(log.checks[e.Run], e.Check)
		case store.Undone:
			log.undone[e.Run] = e.Time
			settled[landing{e.Apply, e.Run}] = true
		}
	}
	for _, e := range entries {
		if (e.Action == store.Applied || e.Action == store.AppliedPart) && !settled[landing{e.Apply, e.Run}] {
			settled[landing{e.Apply, e.Run}] = true
			log.addStanding(e)
		}
	}
	return log
}

func (a *applies) addStanding(e store.Entry) {
	a.standing = append(a.standing, e)
	if _, again := a.applied[e.Run]; again || e.Action == store.AppliedPart {
		return
	}
	a.applied[e.Run] = e.Time
	for _, id := range e.Earlier {
		if a.successor[id] == "" {
			a.successor[id] = e.Run
		}
	}
}

// appliedAt returns when r's whole patch landed, or the zero time. r is as it was sealed, and an undo overrules what that says.
func (a *applies) appliedAt(r record.Result) time.Time {
	if when, applied := a.applied[r.ID]; applied {
		return when
	}
	if _, undone := a.undone[r.ID]; undone {
		return time.Time{}
	}
	return r.Applied
}

// Standing returns the entries of a project's applies that have not been undone, oldest first.
func (l *Ledger) Standing(root string) ([]store.Entry, error) {
	log, err := l.applies(root)
	return slices.Clone(log.standing), err
}

// Picked returns the parts of r's patch that have landed by themselves.
func (l *Ledger) Picked(r record.Result) []record.Pick {
	log, _ := l.applies(r.Project)
	var picks []record.Pick
	for _, e := range log.standing {
		if e.Run == r.ID {
			picks = append(picks, e.Part...)
		}
	}
	return picks
}

// Entries returns a copy of like for each of the runs, with that run's id and its earlier turns.
// A combined run brings the runs that it is made of with it.
func (l *Ledger) Entries(like store.Entry, ids []string) ([]store.Entry, error) {
	var entries []store.Entry
	for _, id := range ids {
		entry := like
		entry.Run = id
		r, err := l.Store.Result(id)
		if errors.Is(err, ErrNoRun) {
			entries = append(entries, entry)
			continue
		}
		if err != nil {
			return nil, err
		}
		entry.Earlier = l.earlierTurns(r)
		entries = append(entries, entry)

		request, err := l.Request(id)
		if err != nil {
			return nil, err
		}
		if like.Action == store.AppliedPart || len(request.Part) > 0 {
			continue
		}
		parts, err := l.Entries(store.Entry{Time: like.Time, Action: like.Action, Apply: like.Apply}, request.Combine)
		if err != nil {
			return nil, err
		}
		entries = append(entries, parts...)
	}
	return entries, nil
}

// RecordCheck logs that the run check is checking the whole patch of the run id, by itself.
func (l *Ledger) RecordCheck(root, id, check string) error {
	entry := store.Entry{Time: time.Now().UTC(), Action: store.Checked, Run: id, Check: check}
	if err := l.Store.AppendApplies(root, entry); err != nil {
		return fmt.Errorf("record the check: %w", err)
	}
	return nil
}

// ChecksOf returns the ids of the runs that have checked r's patch since its verdict, newest first. Some may be gone.
func (l *Ledger) ChecksOf(r record.Result) []string {
	log, _ := l.applies(r.Project)
	ids := slices.Clone(log.checks[r.ID])
	slices.Reverse(ids)
	return ids
}

// undoneBeneath returns the earlier turns whose work was in the project when r began, and has been taken out of it since.
func (l *Ledger) undoneBeneath(r record.Result) []string {
	log, _ := l.applies(r.Project)
	if len(log.undone) == 0 {
		return nil
	}
	// The work that r's patch holds begins with the first turn that carried none.
	for r.Carries != "" {
		carried, err := l.Store.Result(r.Carries)
		if err != nil {
			return nil
		}
		r = carried
	}
	undone := lists.Filter(l.earlierTurns(r), func(id string) bool { return log.undone[id].After(r.Started) })
	slices.Reverse(undone)
	return undone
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
