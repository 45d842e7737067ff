package patch

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/locum/locum/internal/util/text"
)

// ConflictError names the paths where the tree's own edits clash with the patch. Nothing was written.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string {
	return "the patch conflicts with the project's own changes in " + text.List(e.Paths, 10)
}

// ConflictLabel follows "<<<<<<< " in the markers that ApplyOptions.Markers writes.
const ConflictLabel = "locum:project"

// ApplyOptions adjust Apply.
type ApplyOptions struct {
	// Journal is a private folder that lets Recover finish or undo an apply that was cut short.
	// The caller holds the project's lock, and calls Recover first. Empty means no journal, for a tree that can be thrown away.
	Journal string
	// Note is kept in the journal and returned by Recover.
	Note string
	// Markers writes conflict markers into text files, and the patch's side of other conflicts, instead of failing.
	Markers bool

	fault func() error // see transaction.fault
}

// Applied says what Apply did.
type Applied struct {
	Written   []string // every path written or deleted
	Merged    []string // those that were merged with the tree's own edits
	Conflicts []string // only with Markers
}

// Apply lands the patch in the tree at root, three-way, all or nothing. A file that already has the result is left alone.
// An error with Written set means that the patch landed and only the tidying failed, which Recover tries again.
func (p *Patch) Apply(ctx context.Context, root string, o ApplyOptions) (Applied, error) {
	if err := p.landable(); err != nil {
		return Applied{}, err
	}
	tree, err := openTree(root)
	if err != nil {
		return Applied{}, err
	}
	t := &transaction{Version: journalVersion, Root: tree, Note: rawString(o.Note), Token: rand.Text()[:10], journal: o.Journal, fault: o.fault}
	if t.findStage() {
		return Applied{}, fmt.Errorf("an earlier apply was cut short, and must be recovered from %s first", o.Journal)
	}
	pl := &planner{patch: p, tree: tree, markers: o.Markers, removed: map[string]bool{}, scratch: t.scratch()}
	defer os.RemoveAll(pl.scratch)
	if err := pl.plan(ctx); err != nil {
		return Applied{}, err
	}
	if len(pl.Conflicts) > 0 && !o.Markers {
		return Applied{}, &ConflictError{Paths: pl.Conflicts}
	}
	if len(pl.steps) == 0 {
		return pl.Applied, nil
	}
	t.Steps, t.Folders = pl.steps, pl.folders
	if err := t.run(ctx); err != nil {
		return Applied{}, err
	}
	for _, s := range t.Steps {
		pl.Written = append(pl.Written, string(s.Path))
	}
	slices.Sort(pl.Written)
	if err := t.tidy(); err != nil {
		return pl.Applied, fmt.Errorf("the patch is applied, but its temporary files remain: %w", err)
	}
	return pl.Applied, nil
}

// run takes a planned transaction to its end, or leaves the tree as it was.
func (t *transaction) run(ctx context.Context) error {
	err := t.begin()
	if err == nil {
		err = t.stageAll(ctx)
	}
	if err == nil {
		err = t.enter(writing)
	}
	if err == nil {
		err = t.forward()
	}
	if err == nil {
		return nil
	}
	kept, undoErr := t.abort()
	switch {
	case undoErr != nil:
		return fmt.Errorf("apply failed, and is not yet undone: %w", errors.Join(err, undoErr))
	case len(kept) > 0:
		return fmt.Errorf("apply was undone, except in %s, which changed meanwhile: %w", text.List(kept, 10), err)
	}
	return fmt.Errorf("nothing was applied: %w", err)
}

// Recovered says what Recover did with an apply that was cut short.
type Recovered struct {
	Note     string
	Finished bool // false: rolled back
	// Kept lists the files that a rollback left alone, because they were edited after the apply had written them.
	// Where there was an earlier version, it is beside the file, under a name that holds ".locum-before".
	Kept []string
}

// Recover finishes or rolls back the apply in journal. It returns nil when there was none.
// Once started it is not cancelled: a whole tree matters more.
func Recover(ctx context.Context, journal string) (*Recovered, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return (&transaction{journal: journal}).resume()
}

func (t *transaction) resume() (*Recovered, error) {
	if t.journal == "" {
		return nil, nil //nolint:nilnil // No journal is no failure.
	}
	if err := os.RemoveAll(t.scratch()); err != nil || !t.findStage() {
		return nil, err
	}
	if err := t.load(); err != nil {
		return nil, fmt.Errorf("read the journal of an apply that was cut short, %s: %w", filepath.Join(t.journal, string(t.stage)), err)
	}
	r := &Recovered{Note: string(t.Note)}
	var err error
	if r.Finished = t.stage == written || (t.stage == writing && t.forward() == nil); r.Finished {
		err = t.tidy()
	} else {
		r.Kept, err = t.abort()
	}
	if err != nil {
		return nil, fmt.Errorf("recover an apply that was cut short: %w", err)
	}
	return r, nil
}
