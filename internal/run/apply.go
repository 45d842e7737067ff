package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/store"
	"github.com/locum/locum/internal/util/text"
)

// ApplyRequest names the runs whose patches are to land.
type ApplyRequest struct {
	Dir  string
	Refs []string
	// Force also takes runs that are not patch_ready, and several that fail their checks together.
	Force bool
}

// Applied says what an apply did.
type Applied struct {
	IDs     []string `json:"ids"`
	Project string   `json:"project"`
	// Written lists the paths that changed. It is empty when the project already had the result.
	Written []string `json:"written"`
	// Merged lists those that were merged with the user's own edits.
	Merged    []string `json:"merged"`
	Reinstall []string `json:"reinstall,omitempty"`
	Verified  bool     `json:"verified"`
	Warnings  []string `json:"warnings"`
	// Together is the check of several runs as one. It is also set when that check is why nothing was applied.
	Together *record.Result `json:"together,omitempty"`
}

// Apply lands runs' patches in their project, all or nothing. Several are first checked together.
func (c *Core) Apply(ctx context.Context, req ApplyRequest, watch Watcher) (Applied, error) {
	applied := Applied{Written: []string{}, Merged: []string{}, Warnings: []string{}}
	if sandbox.Inside() {
		return applied, Usagef("a delegate cannot apply patches: its own changes reach the user as one")
	}
	runs, err := c.applicable(ctx, req)
	if err != nil {
		return applied, err
	}
	for _, r := range runs {
		applied.IDs = append(applied.IDs, r.ID)
	}
	source := runs[0]
	applied.Project = source.Project
	if len(runs) > 1 {
		if source, err = c.Check(ctx, record.Request{Dir: req.Dir, Combine: applied.IDs}, watch); err != nil {
			return applied, err
		}
		applied.Together = &source
		if !source.Status.Passed() && (!req.Force || source.Status != record.ChecksFailed) {
			return applied, fmt.Errorf("nothing was applied, because the patches fail together: %s", *source.Error)
		}
	}
	applied.Verified, applied.Reinstall = source.Verified, source.Reinstall
	applied.Warnings = append(applied.Warnings, source.Warnings...)
	landed, notes, err := c.land(ctx, source, applied.IDs)
	applied.Written, applied.Merged = append(applied.Written, landed.Written...), append(applied.Merged, landed.Merged...)
	applied.Warnings = append(applied.Warnings, notes...)
	return applied, err
}

func (c *Core) applicable(ctx context.Context, req ApplyRequest) ([]record.Result, error) {
	var runs []record.Result
	var listed []string
	for _, ref := range req.Refs {
		r, err := c.Get(ctx, req.Dir, ref)
		if err != nil {
			return nil, err
		}
		if slices.Contains(listed, r.ID) {
			continue
		}
		if err := HasPatch(r); err != nil {
			return nil, err
		}
		if e := c.Store.Export(r.Project, r.Labels[store.ExportLabel]); e.ID == r.ID {
			r.Status = e.Status
		}
		if err := c.trusted(r, listed); err != nil && !req.Force {
			return nil, err
		}
		runs, listed = append(runs, r), append(listed, r.ID)
	}
	if len(runs) == 0 {
		return nil, Usagef("name a run to apply")
	}
	return runs, nil
}

// trusted says why r's patch needs force to be applied after those of the runs in with, if it does.
func (c *Core) trusted(r record.Result, with []string) error {
	if later := c.successor(r); later.ID != "" {
		return fmt.Errorf("run %s carried on run %s and is applied, so this patch is out of date: --force applies it all the same", later.ID, r.ID)
	}
	if r.Status != record.PatchReady {
		return fmt.Errorf("run %s ended as %s, so its patch is not trusted: read it with \"locum diff %[1]s\", then apply it with --force", r.ID, r.Status)
	}
	return c.grounded(r.ID, with)
}

func projectExists(r record.Result) error {
	if _, err := os.Stat(r.Project); err != nil {
		return fmt.Errorf("find the project of run %s: %w; move it back, or take the patch elsewhere with \"locum diff %[1]s | git apply\"", r.ID, err)
	}
	return nil
}

// land writes source's patch into its project under the project's lock, and marks the runs ids as applied.
func (c *Core) land(ctx context.Context, source record.Result, ids []string) (landed patch.Applied, notes []string, err error) {
	if err := projectExists(source); err != nil {
		return landed, nil, err
	}
	lock, journal, err := c.Store.LockApply(ctx, source.Project)
	if err != nil {
		return landed, nil, withRemedy(err)
	}
	defer lock.Close()
	note, err := c.replay(ctx, journal)
	if err != nil {
		return landed, nil, err
	}
	if note != "" {
		notes = append(notes, note)
	}
	p, err := c.remaining(source, now(), nil)
	if err != nil {
		return landed, notes, err
	}
	landed, err = p.Apply(ctx, source.Project, patch.ApplyOptions{Journal: journal, Note: strings.Join(ids, " ")})
	if conflict, ok := errors.AsType[*patch.ConflictError](err); ok {
		return landed, notes, fmt.Errorf("nothing was applied, because your edits conflict with the patch in %s: undo them, or have the delegate merge them with \"locum continue %s\"",
			text.List(conflict.Paths, 20), source.ID)
	}
	if err != nil {
		return landed, notes, withRemedy(fmt.Errorf("apply the patch: %w", err))
	}
	if len(landed.Merged) > 0 {
		notes = append(notes, "merged with your later edits, which no check has seen: "+text.List(landed.Merged, 5))
	}
	return landed, notes, c.markApplied(ids)
}

// markApplied also marks the runs that a combined run is made of.
func (c *Core) markApplied(ids []string) error {
	for _, id := range ids {
		r, err := c.Store.Result(id)
		if errors.Is(err, store.ErrNoRun) {
			continue
		}
		// A run that applies its own patch has no last result yet, and notes the time itself.
		if err == nil && !r.Status.Live() {
			_, err = c.Store.MarkApplied(id, now())
		}
		req, reqErr := c.Store.Request(id)
		if err := cmp.Or(err, reqErr); err != nil {
			return fmt.Errorf("the patch was applied, but run %s could not be marked so: %w", id, err)
		}
		if err := c.markApplied(req.Combine); err != nil {
			return err
		}
	}
	return nil
}
