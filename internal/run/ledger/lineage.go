package ledger

import (
	"fmt"
	"slices"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/util/lists"
)

// This file says how runs' patches depend on each other. A continued run's patch holds the earlier run's work.
// A run that was started on another does not hold that work, and needs it.
// A log of applies that cannot be read counts as empty here, because loading any run of the project has already reported it.

// History returns a run and those that it continues, newest first, as far as they are still stored.
func (l *Ledger) History(id string) []record.Result {
	var chain []record.Result
	for id != "" {
		r, err := l.Stored(id)
		if err != nil {
			break
		}
		chain = append(chain, r)
		id = r.Continues
	}
	return chain
}

// earlierTurns returns the ids of all the runs that r carries on, newest first, even if they have been removed.
func (l *Ledger) earlierTurns(r record.Result) []string {
	var ids []string
	for id := r.Continues; id != ""; {
		ids = append(ids, id)
		turn, err := l.Store.Result(id)
		if err != nil {
			log, _ := l.applies(r.Project)
			return append(ids, log.earlier[id]...)
		}
		id = turn.Continues
	}
	return ids
}

// follows reports whether the run later carries on the run id, directly or not.
func (l *Ledger) follows(later, id string) bool {
	r, err := l.Store.Result(later)
	return err == nil && slices.Contains(l.earlierTurns(r), id)
}

// Successor returns an applied run that carries r on, and when it was applied. The id is empty if there is none.
func (l *Ledger) Successor(r record.Result) (id string, applied time.Time) {
	log, _ := l.applies(r.Project)
	if later := log.successor[r.ID]; later != "" {
		return later, log.applied[later]
	}
	// The first release recorded an apply only in the run's own result.
	for _, later := range l.Turns(r.Thread) {
		if !later.Applied.IsZero() && slices.Contains(l.earlierTurns(later), r.ID) {
			return later.ID, later.Applied
		}
	}
	return "", time.Time{}
}

// Turns returns the runs of a conversation that can be read, in no order.
func (l *Ledger) Turns(thread string) []record.Result {
	ids, _ := l.Store.Members(thread)
	var turns []record.Result
	for _, id := range ids {
		if r, err := l.Stored(id); err == nil {
			turns = append(turns, r)
		}
	}
	return turns
}

// Landed returns when a run's work reached the project at root, by itself or in a later turn's patch, or the zero time.
// From then on the project itself says what became of that work.
func (l *Ledger) Landed(root, id string) time.Time {
	log, _ := l.applies(root)
	if when, applied := log.applied[id]; applied {
		return when
	}
	if later := log.successor[id]; later != "" {
		return log.applied[later]
	}
	r, err := l.Store.Result(id)
	if err != nil {
		return l.Store.AppliedAndRemoved(id)
	}
	if when := log.appliedAt(r); !when.IsZero() {
		return when
	}
	_, when := l.Successor(r)
	return when
}

// Unlanded returns those of the runs whose work has not reached the project at root.
func (l *Ledger) Unlanded(root string, ids []string) []string {
	return lists.Filter(ids, func(id string) bool { return l.Landed(root, id).IsZero() })
}

// Beneath returns the runs that r builds on and that are not applied, in order. One that was discarded stays listed.
func (l *Ledger) Beneath(r record.Result) []string {
	// A damaged record shows when the run's patch is opened.
	request, _ := l.Request(r.ID)
	return l.Unlanded(r.Project, lists.Union(request.On, l.undoneBeneath(r)))
}

// Remaining is r's patch for a tree that is the project as it was at some moment, plus the patches of the runs in laid.
// Where that tree has gained earlier work that r's patch holds too, only r's own part is left.
func (l *Ledger) Remaining(r record.Result, at time.Time, laid []string) (*patch.Patch, error) {
	whole, err := l.Patch(r.ID)
	if err != nil {
		return nil, fmt.Errorf("open the patch of run %s: %w", r.ID, err)
	}
	// undone collects the paths in which a turn took back the work that it had started from.
	var undone []string
	turn := r
	turnPatch := whole
	for turn.Carries != "" {
		shared := turn.Inherited
		for _, name := range shared {
			if _, kept := turnPatch.Find(name); !kept {
				undone = append(undone, name)
			}
		}
		turn, err = l.Store.Result(turn.Carries)
		if err == nil {
			turnPatch, err = l.Patch(turn.ID)
		}
		if err != nil {
			// The earlier run was discarded, which leaves the three-way merge to find what is new.
			break
		}
		landed := l.Landed(r.Project, turn.ID)
		if slices.Contains(laid, turn.ID) || (landed.After(r.Started) && landed.Before(at)) {
			return whole.After(turnPatch, shared, undone), nil
		}
	}
	return whole, nil
}

// Stack returns a patch for each of the runs, to be applied in order to the project as it was at some moment.
func (l *Ledger) Stack(ids []string, at time.Time) ([]*patch.Patch, error) {
	var patches []*patch.Patch
	for i, id := range ids {
		r, err := l.Store.Result(id)
		if err != nil {
			return nil, err
		}
		laid := ids[:i]
		p, err := l.Remaining(r, at, laid)
		if err != nil {
			return nil, err
		}
		// A later turn that is already in the stack has brought this one's work.
		if slices.ContainsFunc(laid, func(other string) bool { return l.follows(other, id) }) {
			p.Changes = nil
		}
		patches = append(patches, p)
	}
	return patches, nil
}
