// Package land is the one place that writes a patch into a project: into its files, or onto a branch.
package land

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/diskfull"
	"github.com/locum/locum/internal/util/text"
)

// Landing says what an apply wrote.
type Landing struct {
	// Written lists the paths that changed, and Merged those of them that were merged with the user's own edits.
	Written, Merged []string
	Warnings        []string
}

// Apply writes source's patch into its project, all or nothing, and logs the runs ids as applied.
// It does not ask whether the patch is trusted. The caller has done that.
func Apply(ctx context.Context, runs *ledger.Ledger, source record.Result, ids []string) (Landing, error) {
	var landing Landing
	if err := ProjectExists(source); err != nil {
		return landing, err
	}
	lock, journal, err := runs.Store.LockApply(ctx, source.Project)
	if err != nil {
		return landing, diskfull.Explain(fmt.Errorf("lock the project: %w", err))
	}
	defer lock.Close()
	note, err := replay(ctx, runs, source.Project)
	if err != nil {
		return landing, err
	}
	if note != "" {
		landing.Warnings = append(landing.Warnings, note)
	}

	p, err := runs.Remaining(source, time.Now(), nil)
	if err != nil {
		return landing, err
	}
	applied, err := p.Apply(ctx, source.Project, patch.ApplyOptions{Journal: journal, Note: strings.Join(ids, " ")})
	landing.Written = applied.Written
	landing.Merged = applied.Merged
	if conflict, ok := errors.AsType[*patch.ConflictError](err); ok {
		return landing, fmt.Errorf("nothing was applied, because your edits conflict with the patch in %s: "+
			"undo them, or have the delegate merge them with \"locum continue %s\"", text.List(conflict.Paths, 20), source.ID)
	}
	if err != nil {
		return landing, diskfull.Explain(fmt.Errorf("apply the patch: %w", err))
	}
	if len(applied.Merged) > 0 {
		landing.Warnings = append(landing.Warnings, "merged with your later edits, which no check has seen: "+text.List(applied.Merged, 5))
	}
	landing.Warnings = append(landing.Warnings, patch.MovePins(ctx, source.Project, p.Pins)...)
	return landing, runs.RecordApply(source.Project, ids)
}

// ProjectExists returns an error, with the remedy, if r's project is no longer where it was.
func ProjectExists(r record.Result) error {
	if _, err := os.Stat(r.Project); err != nil {
		return fmt.Errorf("find the project of run %s: %w; move it back, or take the patch elsewhere with \"locum diff %[1]s | git apply\"", r.ID, err)
	}
	return nil
}
