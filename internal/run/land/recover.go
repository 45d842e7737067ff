package land

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/text"
)

// Recover waits for an apply to dir's project that is in progress, and finishes or rolls back one that was cut short.
// The note tells the user what it did, and is empty if there was nothing to do.
func Recover(ctx context.Context, runs *ledger.Ledger, dir string) (note string, err error) {
	// A folder in no project has an empty root, which has no journal.
	project, _ := workspace.Find(dir)
	entries, _ := os.ReadDir(runs.Store.Journal(project.Root))
	if len(entries) == 0 {
		return "", nil
	}
	lock, _, err := runs.Store.LockApply(ctx, project.Root)
	if err != nil {
		return "", fmt.Errorf("lock the project: %w", err)
	}
	defer lock.Close()
	return replay(ctx, runs, project.Root)
}

// replay is Recover for a caller that holds the project's lock.
func replay(ctx context.Context, runs *ledger.Ledger, root string) (note string, err error) {
	recovered, err := patch.Recover(context.WithoutCancel(ctx), runs.Store.Journal(root))
	if err != nil {
		return "", fmt.Errorf("recover an apply that was cut short: %w", err)
	}
	if recovered == nil {
		return "", nil
	}
	note = "an apply of " + recovered.Note + " was cut short, and has been "
	switch {
	case len(recovered.Kept) > 0:
		return note + "rolled back, except in files that you edited after it wrote them: " +
			text.List(recovered.Kept, 20) + "; their earlier versions are beside them, as *.locum-before-*", nil
	case !recovered.Finished:
		return note + "rolled back", nil
	}
	return note + "finished", runs.RecordApply(root, strings.Fields(recovered.Note))
}
