package ledger

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
)

// PatchSoFar returns the work of a run that may still be going, and does not disturb its delegate.
// It may store the patch in dir. A run that has done nothing yet has an empty patch.
func (l *Ledger) PatchSoFar(ctx context.Context, r record.Result, dir string) (*patch.Patch, error) {
	if l.Store.Dirty(r.ID) {
		p, err := l.Cache.Project(r.Project).Pool().Peek(ctx, r.ID, dir)
		// Once the work is saved, the checks put other trees into the workspace.
		if l.Store.Dirty(r.ID) {
			return p, err
		}
	}
	p, err := l.Patch(r.ID)
	if errors.Is(err, fs.ErrNotExist) {
		return &patch.Patch{}, nil
	}
	return p, err
}

// UseWorkSoFar calls use with the run. If that is still going, it has the files and the diff of its work so far,
// and the diff's file lasts only until use returns.
func (l *Ledger) UseWorkSoFar(ctx context.Context, r record.Result, use func(record.Result) error) error {
	if !r.Status.Live() || r.AnswerOnly {
		return use(r)
	}
	dir, err := os.MkdirTemp("", "locum-diff")
	if err != nil {
		return fmt.Errorf("make a folder for the diff: %w", err)
	}
	defer os.RemoveAll(dir)
	p, err := l.PatchSoFar(ctx, r, dir)
	if err != nil {
		return err
	}
	return use(WithPatch(r, p))
}
