package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/store"
	"github.com/locum/locum/internal/util/text"
)

// recover ends the record of a run whose supervisor died, and saves its patch.
func (c *Core) recover(ctx context.Context, r record.Result) (record.Result, error) {
	lock, err := c.Store.LockRecovery(ctx, r.Project)
	if err != nil {
		return r, err
	}
	defer lock.Close()
	// It may have ended well, or been recovered, since it was read.
	if r, err = c.Store.Result(r.ID); err != nil || !r.Status.Live() {
		return r, err
	}
	if err := c.salvage(ctx, &r); err != nil {
		return r, withRemedy(fmt.Errorf("recover run %s: %w", r.ID, err))
	}
	return r, c.Store.Forget(r.ID)
}

func (c *Core) salvage(ctx context.Context, r *record.Result) (err error) {
	// The slot's lock comes free only when the last of the run's processes has ended.
	slot, err := c.cache().Project(r.Project).Pool().Reclaim(ctx, r.ID)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if c.Store.Dirty(r.ID) {
			r.Warn("its workspace was deleted before the last changes could be saved")
		}
	case err != nil:
		return err
	default:
		defer func() {
			if err != nil {
				err = errors.Join(err, slot.Abandon())
			} else {
				err = slot.Release()
			}
		}()
		r.Workspace = slot.Name
		if c.Store.Dirty(r.ID) {
			captured, err := slot.Capture(ctx, c.patchDir(r.ID))
			if err != nil {
				return err
			}
			r.Warn(captured.Warnings...)
		}
	}
	if err := c.finishEngine(ctx, *r); err != nil {
		r.Warn(err.Error())
	}
	if p, err := c.Patch(r.ID); err == nil {
		describe(r, p)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	r.Ended = r.Started
	if _, err := c.Store.ReadEvents(r.ID, 0, func(e record.Event) {
		if r.Ended = e.Time; e.Kind == record.Session {
			r.Conversation = e.Text
		}
	}); err != nil {
		return err
	}
	r.Fail(record.Interrupted, "its supervisor died before the run was over")
	return c.Store.Seal(*r)
}

// finishEngine does what a dead run's turn could not: it brings a refreshed login home and removes the copies.
func (c *Core) finishEngine(ctx context.Context, r record.Result) error {
	state := c.Store.State(r.Thread, r.Engine)
	if entries, _ := os.ReadDir(state); len(entries) == 0 {
		return nil
	}
	// Another turn that holds the conversation does the same when it ends.
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	turn, err := c.Store.LockThread(ctx, r.Thread, giveUp)
	if errors.Is(err, context.Canceled) {
		return nil
	}
	if err != nil {
		return err
	}
	defer turn.Close()
	settings, err := c.settings("")
	if err != nil {
		return err
	}
	settings.Engine = r.Engine
	e, err := c.engine(settings)
	if err != nil {
		return err
	}
	_, done, err := c.prepare(e, &engine.Options{State: state, Cache: c.options(settings, e).Cache, Program: program(settings, e)})
	if err != nil {
		return err
	}
	return done()
}

// recoverProject frees the workspaces of dead runs, and settles an apply to root that was cut short.
// What fails here fails again, with its reason, when that run or apply is next asked for.
func (c *Core) recoverProject(ctx context.Context, root string) {
	c.recoverRuns(ctx)
	_, _ = c.settle(ctx, root)
}

func (c *Core) recoverRuns(ctx context.Context) {
	ids, _ := c.Store.Unfinished()
	for _, id := range ids {
		if alive, err := c.Store.Alive(id); alive || err != nil {
			continue
		}
		if _, err := c.load(ctx, id); err == nil || errors.Is(err, store.ErrNoRun) {
			_ = c.Store.Forget(id)
		}
	}
}

// settle waits for an apply to root that is in progress, and finishes or undoes one that was cut short.
func (c *Core) settle(ctx context.Context, root string) (note string, err error) {
	if entries, _ := os.ReadDir(c.Store.Journal(root)); len(entries) == 0 {
		return "", nil
	}
	lock, journal, err := c.Store.LockApply(ctx, root)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	return c.replay(ctx, journal)
}

// replay is settle for a caller that holds the project's lock.
func (c *Core) replay(ctx context.Context, journal string) (note string, err error) {
	recovered, err := patch.Recover(context.WithoutCancel(ctx), journal)
	switch {
	case err != nil:
		return "", fmt.Errorf("recover an apply that was cut short: %w", err)
	case recovered == nil:
		return "", nil
	case len(recovered.Kept) > 0:
		return "an apply of " + recovered.Note + " was cut short, and has been rolled back, except in files that you edited after it wrote them: " +
			text.List(recovered.Kept, 20) + "; their earlier versions are beside them, as *.locum-before-*", nil
	case !recovered.Finished:
		return "an apply of " + recovered.Note + " was cut short, and has been rolled back", nil
	}
	return "an apply of " + recovered.Note + " was cut short, and has been finished", c.markApplied(strings.Fields(recovered.Note))
}

// Settle finishes or undoes an apply to dir's project that was cut short, and says so. Fronts call it before they show runs.
func (c *Core) Settle(ctx context.Context, dir string) (note string, err error) {
	project, err := workspace.Find(dir)
	if err != nil {
		return "", nil //nolint:nilerr // without a project there is nothing to settle
	}
	return c.settle(ctx, project.Root)
}
