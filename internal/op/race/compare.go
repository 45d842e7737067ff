package race

import (
	"context"
	"fmt"
	"slices"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/usage"
)

// Compare stores in dir the patch that leads from the files as run a leaves them to the files as run b does.
// The two need not have raced. A file that only one of them changes counts, for the other, as the first found it.
func Compare(ctx context.Context, runs *ledger.Ledger, a, b record.Result, dir string) (*patch.Patch, error) {
	if a.Project != b.Project {
		return nil, usage.Errorf("runs %s and %s belong to different projects, so they cannot be compared", a.ID, b.ID)
	}
	from, err := openPatch(runs, a)
	if err != nil {
		return nil, err
	}
	to, err := openPatch(runs, b)
	if err != nil {
		return nil, err
	}
	builder, err := patch.NewBuilder(dir)
	if err != nil {
		return nil, fmt.Errorf("compare the patches: %w", err)
	}
	paths := slices.Concat(from.Paths(), to.Paths())
	slices.Sort(paths)
	var changes []patch.Change
	for _, path := range slices.Compact(paths) {
		change := patch.Change{Path: path}
		change.Old, err = storeResult(builder, path, from, to)
		if err == nil {
			change.New, err = storeResult(builder, path, to, from)
		}
		if err != nil {
			return nil, fmt.Errorf("compare %s: %w", path, err)
		}
		changes = append(changes, change)
	}
	return builder.Finish(ctx, changes)
}

// openPatch returns an empty patch for a finished run that changed nothing.
func openPatch(runs *ledger.Ledger, r record.Result) (*patch.Patch, error) {
	if err := ledger.HasPatch(r); err != nil {
		if r.Status.Live() || r.Lead != nil {
			return nil, err
		}
		return &patch.Patch{}, nil
	}
	p, err := runs.Patch(r.ID)
	if err != nil {
		return nil, fmt.Errorf("open the patch of run %s: %w", r.ID, err)
	}
	return p, nil
}

// storeResult stores a file as own leaves it. If own does not touch it, that is how other found it. It returns nil for no file.
func storeResult(builder *patch.Builder, path string, own, other *patch.Patch) (*patch.Image, error) {
	source := own
	change, changed := own.Find(path)
	image := change.New
	if !changed {
		source = other
		change, _ = other.Find(path)
		image = change.Old
	}
	if image == nil {
		return nil, nil //nolint:nilnil // There is no such file.
	}
	content, err := source.Open(image)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return builder.Store(image.Mode, content)
}
