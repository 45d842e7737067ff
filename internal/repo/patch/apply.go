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
	// Receipt, if set, is a new folder that gets the apply's receipt. An apply that writes nothing leaves none.
	Receipt string
	// Record, if set, is given the note once every file is in place, unless there was nothing to write.
	// Until it succeeds the journal stays, so that Recover calls its own in turn. It must bear being repeated.
	Record func(note string) error

	// These hold what an undo brings back.
	earlierFiles   map[rawString]*attributes
	earlierFolders []earlierFolder
	fault          func() error // see transaction.fault
}

// Applied says what Apply did.
type Applied struct {
	Written   []string // every path written or deleted
	Merged    []string // those that were merged with the tree's own edits
	Conflicts []string // only with Markers
}

// Apply lands the patch in the tree at root, three-way, all or nothing. A file that already has the result is left alone.
// An error with Written set means that the patch landed and only the recording or tidying failed, which Recover tries again.
func (p *Patch) Apply(ctx context.Context, root string, o ApplyOptions) (Applied, error) {
	t, err := newTransaction(root, o)
	if err != nil {
		return Applied{}, err
	}
	defer os.RemoveAll(t.scratch())
	applied, err := t.plan(ctx, p, o)
	if err != nil || len(t.Steps) == 0 {
		return applied, err
	}
	if err := t.run(ctx, p); err != nil {
		return Applied{}, err
	}
	if err := t.finish(); err != nil {
		return applied, fmt.Errorf("the files are written, and the next locum command will see to the rest: %w", err)
	}
	return applied, nil
}

// Try says what Apply would do in the tree at root, and writes nothing there.
func (p *Patch) Try(ctx context.Context, root string) (Applied, error) {
	t, err := newTransaction(root, ApplyOptions{})
	if err != nil {
		return Applied{}, err
	}
	defer os.RemoveAll(t.scratch())
	return t.plan(ctx, p, ApplyOptions{})
}

func newTransaction(root string, o ApplyOptions) (*transaction, error) {
	tree, err := openTree(root)
	if err != nil {
		return nil, err
	}
	t := &transaction{
		Version: journalVersion, Root: tree, Note: rawString(o.Note), Token: rand.Text()[:10],
		Receipt: rawString(o.Receipt), Restore: o.earlierFolders,
		journal: o.Journal, record: o.Record, fault: o.fault,
	}
	if t.findStage() {
		return nil, fmt.Errorf("an earlier apply was cut short, and must be recovered from %s first", o.Journal)
	}
	return t, nil
}

// plan gives the transaction its steps, and returns what they will have done.
func (t *transaction) plan(ctx context.Context, p *Patch, o ApplyOptions) (Applied, error) {
	if err := p.landable(); err != nil {
		return Applied{}, err
	}
	pl := &planner{patch: p, tree: t.Root, markers: o.Markers, removed: map[string]bool{}, scratch: t.scratch()}
	if err := pl.plan(ctx); err != nil {
		return Applied{}, err
	}
	if len(pl.Conflicts) > 0 && !o.Markers {
		return Applied{}, &ConflictError{Paths: pl.Conflicts}
	}
	t.Folders = pl.folders
	for _, s := range pl.steps {
		s.earlier = o.earlierFiles[s.Path]
		t.Steps = append(t.Steps, s)
		pl.Written = append(pl.Written, string(s.Path))
	}
	slices.Sort(pl.Written)
	return pl.Applied, nil
}

// finish has a written transaction recorded, and then tidies up after it.
func (t *transaction) finish() error {
	if t.record != nil {
		if err := t.change(func() error { return t.record(string(t.Note)) }); err != nil {
			return err
		}
	}
	return t.tidy()
}

// run puts every file of a planned transaction in place, or leaves the tree as it was.
func (t *transaction) run(ctx context.Context, p *Patch) error {
	err := t.begin()
	if err == nil {
		err = t.stageAll(ctx)
	}
	if err == nil && t.Receipt != "" {
		err = t.change(func() error { return t.writeReceipt(p) })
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
// Once started it is not cancelled: a whole tree matters more. record stands in for ApplyOptions.Record, and may be nil.
func Recover(ctx context.Context, journal string, record func(note string) error) (*Recovered, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return (&transaction{journal: journal, record: record}).resume()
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
	r.Finished = t.stage == written || (t.stage == writing && t.forward() == nil)
	if r.Finished {
		err = t.finish()
	} else {
		r.Kept, err = t.abort()
	}
	if err != nil {
		return nil, fmt.Errorf("recover an apply that was cut short: %w", err)
	}
	return r, nil
}
