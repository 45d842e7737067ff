package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/filelock"
)

func (s Store) applyLock(root string) string { return filepath.Join(s.Project(root), "apply.lock") }

// HoldApplies keeps applies out of a project, so that a copy of it has all of a patch or none. Any number can hold it.
func (s Store) HoldApplies(ctx context.Context, root string) (*flock.Flock, error) {
	return filelock.Shared(ctx, s.applyLock(root))
}

// LockApply lets one process at a time write into a project. It returns the folder for that process's journal.
func (s Store) LockApply(ctx context.Context, root string) (l *flock.Flock, journal string, err error) {
	l, err = filelock.Exclusive(ctx, s.applyLock(root), nil)
	return l, s.Journal(root), err
}

// Journal is the folder that records an apply in progress.
func (s Store) Journal(root string) string { return filepath.Join(s.Project(root), "journal") }

// Seat waits until fewer than limit runs are at work, and holds a place among them. Runs are seated in order of arrival.
func (s Store) Seat(ctx context.Context, limit int, waiting func()) (*flock.Flock, error) {
	dir := filepath.Join(s.Dir, "seats")
	queue := filepath.Join(dir, "queue")
	if err := os.MkdirAll(queue, 0o700); err != nil {
		return nil, err
	}
	var ticket *flock.Flock
	defer func() {
		if ticket != nil {
			_ = errors.Join(os.Remove(ticket.Path()), ticket.Close()) // a stale ticket is cleared by the next in line
		}
	}()
	var seat *flock.Flock
	err := filelock.Poll(ctx, filelock.Interval, func() (bool, error) {
		ahead, err := waitingAhead(queue, ticket, limit)
		if err != nil {
			return false, fmt.Errorf("read the queue of runs: %w", err)
		}
		seat, err = freeSeat(dir, limit, ahead)
		if seat != nil || err != nil {
			return true, err
		}
		if ticket == nil {
			ticket = flock.New(filepath.Join(queue, ticketName()))
			if err := ticket.Lock(); err != nil {
				return false, fmt.Errorf("join the queue of runs: %w", err)
			}
			waiting()
		}
		return false, nil
	})
	return seat, err
}

// ticketName returns a name that sorts by time of arrival.
func ticketName() string {
	return time.Now().UTC().Format("20060102150405.000000000-") + strconv.Itoa(os.Getpid())
}

// freeSeat locks a free seat, after leaving one for each run that is ahead. It returns nil if none is left.
func freeSeat(dir string, limit, ahead int) (*flock.Flock, error) {
	for n := range limit {
		seat := flock.New(filepath.Join(dir, strconv.Itoa(n)))
		free, err := seat.TryLock()
		if err != nil {
			return nil, fmt.Errorf("take a place among the runs: %w", err)
		}
		if !free {
			continue
		}
		if ahead == 0 {
			return seat, nil
		}
		ahead--
		_ = seat.Close() // It was only probed, and nothing was written to it.
	}
	return nil, nil
}

// waitingAhead counts the live tickets older than mine, or all of them when I have none.
// More than limit would change nothing, and with many waiters cost much.
func waitingAhead(queue string, mine *flock.Flock, limit int) (int, error) {
	tickets, err := names(queue)
	ahead := 0
	for _, name := range tickets {
		other := flock.New(filepath.Join(queue, name), flock.SetFlag(os.O_RDONLY))
		if ahead >= limit || (mine != nil && other.Path() >= mine.Path()) {
			continue
		}
		switch free, err := other.TryRLock(); {
		case free:
			_ = errors.Join(os.Remove(other.Path()), other.Close()) // its run died; at worst it is cleared twice
		case err == nil:
			ahead++
		}
	}
	return ahead, err
}

func (s Store) thread(id string) string { return filepath.Join(s.Dir, "threads", id) }

func (s Store) member(thread, id string) string { return filepath.Join(s.thread(thread), "runs", id) }

// LockThread lets one run at a time take a turn in a conversation.
func (s Store) LockThread(ctx context.Context, thread string, waiting func()) (*flock.Flock, error) {
	return filelock.Exclusive(ctx, filepath.Join(s.thread(thread), "lock"), waiting)
}

// State is the folder in which an engine keeps a thread's conversation.
func (s Store) State(thread, engine string) string {
	return filepath.Join(s.thread(thread), "state-"+engine)
}

// Members returns the runs of a thread.
func (s Store) Members(thread string) ([]string, error) {
	return names(filepath.Dir(s.member(thread, "any")))
}

func (s Store) leaveThread(thread, id string) error {
	if err := removeFile(s.member(thread, id)); err != nil {
		return err
	}
	if rest, err := s.Members(thread); err != nil || len(rest) > 0 {
		return err
	}
	return dirs.Remove(s.thread(thread))
}

// PortsLock is the lock by which checks that use the host's network take turns, over all projects.
func (s Store) PortsLock() string { return filepath.Join(s.Dir, "ports.lock") }

// PassesLock is shared by a project's passes of the checks, and taken alone by one that nothing may overlap.
func (s Store) PassesLock(root string) string { return filepath.Join(s.Project(root), "passes.lock") }
