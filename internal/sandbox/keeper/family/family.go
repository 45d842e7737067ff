// Package family tells which processes descend from one, on a system that forgets that when a parent ends.
//
// macOS has no subreaper, and hides the environment of its own programs, so an orphaned sleep carries no mark.
// It does keep its group and its session, and those are named after a process that was once seen to be a descendant.
package family

import (
	"slices"
	"sync"
)

// Process is one row of the system's table. Started tells it from an earlier one with the same id.
type Process struct {
	ID, Parent, Group, Session int
	Started                    int64
}

// Family remembers the descendants that it has seen. The zero value is ready, and it is safe for concurrent use.
type Family struct {
	mu sync.Mutex
	// started holds each member's start, by id. A member that has ended stays while a group or session bears its id,
	// since the system gives that id to no other process until then.
	started map[int]int64
}

// Update takes the table of the living processes, and returns the members among them.
// The founders are those that the caller knows to be members by other means.
func (f *Family) Update(table []Process, founders ...int) []int {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.forgetEnded(table)

	var members []int
	isMember := map[int]bool{}
	for grew := true; grew; {
		grew = false
		for _, p := range table {
			if !isMember[p.ID] && (slices.Contains(founders, p.ID) || f.knowsAny(p.ID, p.Parent, p.Group, p.Session)) {
				f.started[p.ID] = p.Started
				isMember[p.ID] = true
				members = append(members, p.ID)
				grew = true
			}
		}
	}
	return members
}

// forgetEnded drops each id that is no longer in use, or that has been given to another process.
func (f *Family) forgetEnded(table []Process) {
	kept := map[int]int64{}
	for _, p := range table {
		for _, id := range []int{p.ID, p.Group, p.Session} {
			if started, known := f.started[id]; known {
				kept[id] = started
			}
		}
	}
	for _, p := range table {
		if kept[p.ID] != p.Started {
			delete(kept, p.ID)
		}
	}
	f.started = kept
}

func (f *Family) knowsAny(ids ...int) bool {
	return slices.ContainsFunc(ids, func(id int) bool {
		_, known := f.started[id]
		return known
	})
}
