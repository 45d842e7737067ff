package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/store"
	"github.com/locum/locum/internal/util/text"
)

// Get returns the run that ref names: a full id, a unique prefix, the name of its export, or "last" for the newest of dir's project.
func (c *Core) Get(ctx context.Context, dir, ref string) (record.Result, error) {
	id, err := c.resolve(dir, ref)
	if err != nil {
		return record.Result{}, err
	}
	return c.load(ctx, id)
}

// resolve is Get's id alone, which even a damaged run has.
func (c *Core) resolve(dir, ref string) (string, error) {
	if !strings.EqualFold(ref, "last") {
		if e := c.Exported(dir, ref); e.ID != "" {
			return e.ID, nil
		}
		return c.Store.Find(ref)
	}
	project, err := workspace.Find(dir)
	if err != nil {
		return "", &UsageError{err}
	}
	ids, err := c.Store.Recent(project.Root)
	if err != nil {
		return "", err
	}
	for _, id := range ids {
		if _, err := c.Store.Find(id); !errors.Is(err, store.ErrNoRun) {
			return id, err
		}
	}
	return "", fmt.Errorf("%w: %s has none yet (start one with \"locum run\")", store.ErrNoRun, project.Root)
}

// load reads a run as it stands: with its latest activity if it is alive, and recovered if it has died.
func (c *Core) load(ctx context.Context, id string) (record.Result, error) {
	r, err := c.Store.Result(id)
	if err != nil || !r.Status.Live() {
		return r, err
	}
	alive, err := c.Store.Alive(id)
	if err != nil {
		return r, err
	}
	if !alive {
		if r, err = c.recover(ctx, r); err != nil {
			// Its last record says that it is running, and a waiter would believe that.
			return record.Result{}, err
		}
		return r, nil
	}
	for _, e := range c.Store.LastEvents(id) {
		r.Activity = cmp.Or(text.Line(e.Activity(), 120), r.Activity)
	}
	return r, nil
}

// ListOptions choose the runs that List returns.
type ListOptions struct {
	// Dir picks the project. All takes every project instead.
	Dir string
	All bool
	// Limit bounds the finished runs; 0 means all. Live ones are always listed.
	Limit int
	// Keep, if set, filters the runs before Limit counts them.
	Keep func(record.Result) bool
}

// Listing is what List found.
type Listing struct {
	// Runs are newest first.
	Runs []record.Result
	// Older counts the runs that Limit left unread.
	Older int
	// Damaged says what is wrong with each record that could not be read.
	Damaged []string
}

// List returns runs. One damaged record hides no other.
func (c *Core) List(ctx context.Context, o ListOptions) (Listing, error) {
	var project workspace.Project
	var err error
	if !o.All {
		if project, err = workspace.Find(o.Dir); err != nil {
			return Listing{}, Usagef("%w (--all lists every project's runs)", err)
		}
	}
	ids, err := c.Store.Recent(project.Root)
	if err != nil {
		return Listing{}, err
	}
	unfinished, err := c.Store.Unfinished()
	list, finished := Listing{Runs: []record.Result{}}, 0
	for _, id := range ids {
		if o.Limit > 0 && finished >= o.Limit && !slices.Contains(unfinished, id) {
			list.Older++
			continue
		}
		r, err := c.load(ctx, id)
		switch {
		case errors.Is(err, store.ErrNoRun):
		case err != nil:
			list.Damaged = append(list.Damaged, err.Error())
		case o.Keep == nil || o.Keep(r):
			list.Runs = append(list.Runs, r.Whole())
			if !r.Status.Live() {
				finished++
			}
		}
	}
	return list, err
}

// glance is how often a waiter looks at a run.
const glance = 10 * time.Millisecond

// Wait returns a run's result when it is over, and meanwhile gives watch, if set, all its events from the first.
// If ctx ends before, it returns the result so far with ctx's error, and the run goes on.
func (c *Core) Wait(ctx context.Context, id string, watch Watcher) (record.Result, error) {
	ticker := time.NewTicker(glance)
	defer ticker.Stop()
	for offset := int64(0); ; {
		alive, err := c.Store.Alive(id)
		if err == nil && watch != nil {
			offset, err = c.Store.ReadEvents(id, offset, watch)
		}
		if err != nil {
			return record.Result{}, err
		}
		if !alive {
			return c.load(context.WithoutCancel(ctx), id)
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			r, err := c.load(context.WithoutCancel(ctx), id)
			if err == nil && r.Status.Live() {
				err = ctx.Err()
			}
			return r, err
		}
	}
}

// Cancel stops a run and waits until it has saved its patch. A run that is already over stays as it ended.
func (c *Core) Cancel(ctx context.Context, id string) (record.Result, error) {
	if err := c.Store.Cancel(id); err != nil {
		return record.Result{}, fmt.Errorf("cancel run %s: %w", id, err)
	}
	return c.Wait(ctx, id, nil)
}

// Discard deletes a finished run and its patch. It also takes a run whose record is damaged.
func (c *Core) Discard(ctx context.Context, dir, ref string) (id string, err error) {
	if id, err = c.resolve(dir, ref); err != nil {
		return "", err
	}
	r, err := c.load(ctx, id)
	if err != nil {
		r, _ = c.Store.Result(id) // whatever can be read says what else to remove
		r.ID, r.Thread = id, cmp.Or(r.Thread, id)
	}
	if alive, err := c.Store.Alive(r.ID); alive || err != nil {
		return "", cmp.Or(err, fmt.Errorf("run %s is still going: stop it first with \"locum cancel %[1]s\"", r.ID))
	}
	r.Applied = c.landed(r.ID)
	return r.ID, errors.Join(c.Store.Remove(r), c.Store.Forget(r.ID))
}

// HasPatch returns an error that says why r has no patch to use, or nil.
func HasPatch(r record.Result) error {
	switch {
	case r.Status.Live():
		return fmt.Errorf("run %s is not over yet: \"locum wait %[1]s\" waits for it", r.ID)
	case r.Patch == nil:
		return fmt.Errorf("run %s ended as %s and has no patch", r.ID, r.Status)
	}
	return nil
}

// GetHere is Get for a caller that must not reach the runs of other projects.
func (c *Core) GetHere(ctx context.Context, dir, ref string) (record.Result, error) {
	r, err := c.Get(ctx, dir, ref)
	if project, _ := workspace.Find(dir); err == nil && r.Project != project.Root {
		return record.Result{}, Usagef("run %s belongs to another project, %s", r.ID, r.Project)
	}
	return r, err
}
