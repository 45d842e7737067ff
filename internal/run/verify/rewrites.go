package verify

import (
	"context"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/util/text"
)

// rewrites warns of the files that passing checks changed. A formatter or a generator may have mended what the patch lacks.
func (v *Verifier) rewrites(ctx context.Context, p *patch.Patch) []string {
	rewritten, err := v.Copy.Rewritten(ctx, p)
	if err != nil {
		return []string{"whether the checks rewrote any file is unknown: " + err.Error()}
	}
	if len(rewritten) == 0 {
		return nil
	}
	return []string{"the checks rewrote files as they ran, so they passed on more than this patch holds: " + text.List(rewritten, 10)}
}
