// Package snapshot copies a project, as it is at one moment, into a workspace that confined processes can use.
package snapshot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/run/land"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/store/cache"
	"github.com/locum/locum/internal/util/diskfull"
)

// Copy is a snapshot in a slot of the project's pool. While it is held, the project's toolchain caches are not deleted.
type Copy struct {
	*workspace.Slot
	workspace.Snapshot
	home      cache.Project
	cacheLock *flock.Flock
	// relocated says that processes see the copy at its own path, and patched that its base holds other runs' patches.
	relocated, patched bool
}

// Options adjust a snapshot.
type Options struct {
	// Claim says for which run the slot is held, and whether it must be a certain one.
	Claim workspace.AcquireOptions
	// Under names the runs whose patches become part of the base, in order.
	Under []string
	// Rewind, if it names a commit, takes the user's changes since then out of the base.
	Rewind workspace.Rewind
	// Progress, if set, hears now and then how many files of a long copy are done.
	Progress func(done, total int)
	// Partner, if set, has the copy made again until it equals those of the other partners.
	Partner *Partner
}

// Take copies the site's project. The caller ends its hold with Release or Abandon.
func Take(ctx context.Context, runs *ledger.Ledger, site confine.Site, o Options) (*Copy, error) {
	// Dead runs free their slots, and an apply that was cut short must not be copied half done.
	// If it cannot be settled here, the next apply says why.
	runs.RecoverAll(ctx)
	_, _ = land.Recover(ctx, runs, site.Project.Root)

	c, err := acquire(ctx, runs.Cache.Project(site.Project.Root), o.Claim)
	if err != nil {
		return nil, fmt.Errorf("make the workspace: %w", err)
	}
	err = c.mirrorUntilAgreed(ctx, runs, site, o)
	if err == nil {
		return c, nil
	}
	// The copy's failure is the news, so trouble with tidying up is left out.
	_ = c.Release()
	if diskfull.Is(err) {
		_ = c.home.Pool().Remove(c.Name)
	}
	if _, clash := errors.AsType[*patch.ConflictError](err); clash {
		return nil, fmt.Errorf("%w; to start from run %s, first have its delegate merge your edits with \"locum continue\"", err, strings.Join(o.Under, " + "))
	}
	return nil, err
}

// Matches reports whether one pass over the project's files shows that a copy of them would have that fingerprint.
// False means only that it does not show this, and Take then finds the answer or the reason for a failure.
func Matches(ctx context.Context, runs *ledger.Ledger, site confine.Site, fingerprint string) bool {
	c, err := acquire(ctx, runs.Cache.Project(site.Project.Root), workspace.AcquireOptions{})
	if err != nil {
		return false
	}
	// A claim that stays behind is cleared like that of a dead run.
	defer func() { _ = c.Release() }()
	noApplies, err := runs.Store.HoldApplies(ctx, site.Project.Root)
	if err != nil {
		return false
	}
	defer noApplies.Close()
	today, err := c.LiveFingerprint(ctx, site.Project, mirrorOptions(site))
	return err == nil && today != "" && today == fingerprint
}

// mirrorOptions returns the options that every copy of the site's project shares.
func mirrorOptions(site confine.Site) workspace.MirrorOptions {
	return workspace.MirrorOptions{
		Include:         site.Include,
		Relocated:       site.Enforcer.Relocates(),
		SkipIncludeFile: !site.Settings.Trust.GrantsFile(config.IncludeFile),
	}
}

// Use calls use with a copy that belongs to no run, and throws away what it changes there.
func Use(ctx context.Context, runs *ledger.Ledger, site confine.Site, under []string, use func(confine.Workspace) error) error {
	return useCopy(ctx, runs, site, under, func(c *Copy) error { return use(c.Workspace()) })
}

// UsePass is Use for a check. What use writes in the checks' caches is thrown away too.
func UsePass(ctx context.Context, runs *ledger.Ledger, site confine.Site, under []string, use func(confine.Workspace) error) error {
	return useCopy(ctx, runs, site, under, func(c *Copy) error {
		pass, err := c.BeginPass(ctx)
		if err != nil {
			return err
		}
		err = use(pass.Workspace())
		return errors.Join(err, pass.End(false))
	})
}

func useCopy(ctx context.Context, runs *ledger.Ledger, site confine.Site, under []string, use func(*Copy) error) error {
	defer runs.Trim(site.Settings)
	c, err := Take(ctx, runs, site, Options{Under: under})
	if err != nil {
		return diskfull.Explain(err)
	}
	err = use(c)
	return errors.Join(err, c.Release())
}

func acquire(ctx context.Context, home cache.Project, claim workspace.AcquireOptions) (*Copy, error) {
	if err := os.MkdirAll(string(home), 0o700); err != nil {
		return nil, err
	}
	cacheLock := home.Lock()
	if err := cacheLock.RLock(); err != nil {
		return nil, err
	}
	slot, err := home.Pool().Acquire(ctx, claim)
	if err != nil {
		return nil, errors.Join(err, cacheLock.Close())
	}
	return &Copy{Slot: slot, home: home, cacheLock: cacheLock}, nil
}

func (c *Copy) mirrorUntilAgreed(ctx context.Context, runs *ledger.Ledger, site confine.Site, o Options) error {
	for {
		if err := c.mirror(ctx, runs, site, o); err != nil || o.Partner == nil {
			return err
		}
		fingerprint, err := c.Fingerprint()
		if err != nil {
			return fmt.Errorf("identify the snapshot: %w", err)
		}
		again, err := o.Partner.agree(ctx, fingerprint)
		if err != nil || !again {
			return err
		}
	}
}

func (c *Copy) mirror(ctx context.Context, runs *ledger.Ledger, site confine.Site, o Options) error {
	root := site.Project.Root
	noApplies, err := runs.Store.HoldApplies(ctx, root)
	if err != nil {
		return fmt.Errorf("wait for an apply: %w", err)
	}
	defer noApplies.Close()
	under, err := runs.Stack(runs.Unlanded(root, o.Under), time.Now())
	if err != nil {
		return err
	}
	options := mirrorOptions(site)
	options.Progress = o.Progress
	options.Under = under
	options.Rewind = o.Rewind
	c.relocated = options.Relocated
	c.patched = len(under) > 0
	c.Snapshot, err = c.Mirror(ctx, site.Project, options)
	return err
}

// Workspace describes the copy for a sandbox policy. Checks take theirs from a Pass, or else start with empty caches.
func (c *Copy) Workspace() confine.Workspace {
	return confine.Workspace{Tree: c.Tree, Lock: c.Lock, Read: c.Read, DelegateCaches: c.home.DelegateCaches()}
}

// Peek lists how the copy differs from the base. It borrows a folder in scratch, and keeps none of the files' content.
func (c *Copy) Peek(ctx context.Context, scratch string) (*patch.Patch, error) {
	dir := filepath.Join(scratch, "discarded")
	defer os.RemoveAll(dir)
	captured, err := c.Capture(ctx, dir)
	return captured.Patch, err
}

// Release frees the slot for another run. Call it only once the patch is safe.
func (c *Copy) Release() error {
	// The lock's time says when the caches were last used.
	now := time.Now()
	return errors.Join(c.Slot.Release(), os.Chtimes(c.cacheLock.Path(), now, now), c.cacheLock.Close())
}

// Abandon lets go as a crash would. The slot stays claimed, so that recovery can save the work in it.
func (c *Copy) Abandon() error { return errors.Join(c.Slot.Abandon(), c.cacheLock.Close()) }
