package verify

import (
	"context"
	"slices"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/util/text"
)

// rewrites warns of the files that passing checks changed. A formatter or a generator may have mended what the patch lacks.
func (v *Verifier) rewrites(ctx context.Context, p *patch.Patch) []string {
	after, err := v.Copy.Peek(ctx, v.Bundle)
	if err != nil {
		return []string{"whether the checks rewrote any file is unknown: " + err.Error()}
	}
	rewritten := rewrittenPaths(p, after)
	if len(rewritten) == 0 {
		return nil
	}
	return []string{"the checks rewrote files as they ran, so they passed on more than this patch holds: " + text.List(rewritten, 10)}
}

// rewrittenPaths returns the sorted paths in which the tree after the checks is not the one that the patch delivers.
func rewrittenPaths(p, after *patch.Patch) []string {
	var paths []string
	for _, c := range slices.Concat(p.Changes, after.Changes) {
		delivered, patched := p.Find(c.Path)
		checked, _ := after.Find(c.Path)
		// A new file is only a check's output.
		if (patched || c.Old != nil) && !delivered.Equal(checked) {
			paths = append(paths, c.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
