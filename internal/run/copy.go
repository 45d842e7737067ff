package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/store"
)

// workingCopy is a snapshot of the project in a slot of its pool, with the project's toolchain caches held for it.
type workingCopy struct {
	*workspace.Slot
	workspace.Snapshot
	caches *flock.Flock
}

// checkOut takes the snapshot, with the patches of the runs in under as part of it.
func (c *Core) checkOut(ctx context.Context, s site, claim workspace.AcquireOptions, under []string, progress func(done, total int)) (*workingCopy, error) {
	dir := c.cache().Project(s.project.Root)
	if err := os.MkdirAll(string(dir), 0o700); err != nil {
		return nil, fmt.Errorf("make the workspace: %w", err)
	}
	w := &workingCopy{caches: dir.Lock()}
	err := w.caches.RLock()
	if err != nil {
		return nil, err
	}
	if w.Slot, err = dir.Pool().Acquire(ctx, claim); err != nil {
		return nil, errors.Join(fmt.Errorf("make the workspace: %w", err), w.caches.Close())
	}
	if w.Snapshot, err = c.mirror(ctx, s, w.Slot, under, progress); err != nil {
		_ = w.release() // the copy's failure is the news
		if diskFull(err) {
			_ = dir.Pool().Remove(w.Name) // half a copy would keep the disk full
		}
		if _, clash := errors.AsType[*patch.ConflictError](err); clash {
			err = fmt.Errorf("%w; to start from run %s, first have its delegate merge your edits with \"locum continue\"", err, strings.Join(under, " + "))
		}
		return nil, err
	}
	return w, nil
}

func (c *Core) mirror(ctx context.Context, s site, slot *workspace.Slot, under []string, progress func(done, total int)) (workspace.Snapshot, error) {
	still, err := c.Store.HoldApplies(ctx, s.project.Root)
	if err != nil {
		return workspace.Snapshot{}, err
	}
	defer still.Close()
	patches, err := c.stack(c.unlanded(under), now())
	if err != nil {
		return workspace.Snapshot{}, err
	}
	return slot.Mirror(ctx, s.project, workspace.MirrorOptions{Include: s.include, Relocated: s.enforcer.Relocates(), Progress: progress, Under: patches})
}

func (w *workingCopy) release() error {
	// The lock's time says when the caches were last used.
	return errors.Join(w.Release(), os.Chtimes(w.caches.Path(), now(), now()), w.caches.Close())
}

// policyIn is the policy for a process that works in w.
func (c *Core) policyIn(s site, w *workingCopy) sandbox.Policy {
	p := c.policy(s)
	p.Workspace, p.Sub, p.Hold = w.Tree, s.project.Sub, []*os.File{w.Lock}
	p.Read = append(p.Read, w.Read...)
	p.Cache = filepath.Join(c.cache().Project(s.project.Root).Caches(), "delegate")
	s.offerGodot(&p)
	return p
}

// Patch opens a run's patch.
func (c *Core) Patch(id string) (*patch.Patch, error) { return patch.Load(c.patchDir(id)) }

func (c *Core) patchDir(id string) string { return filepath.Join(c.Store.Bundle(id), store.PatchDir) }
