package patch

import (
	"context"
	"errors"
)

// ConflictError names the paths where the tree's own edits clash with the patch. Nothing was written.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string { return "conflict" }

// ConflictLabel follows "<<<<<<< " in the markers that ApplyOptions.Markers writes.
const ConflictLabel = "locum:project"

// ApplyOptions adjust Apply.
type ApplyOptions struct {
	// Journal is a private folder that lets Recover finish or undo an apply that was cut short.
	// The caller holds the project's lock. Empty means no journal, for a tree that can be thrown away.
	Journal string
	// Note is kept in the journal and returned by Recover.
	Note string
	// Markers writes conflict markers into text files, and the patch's side of other conflicts, instead of failing.
	Markers bool
}

// Applied says what Apply did.
type Applied struct {
	Written   []string // every path written or deleted
	Merged    []string // those that were merged with the tree's own edits
	Conflicts []string // only with Markers
}

// Apply lands the patch in the tree at root, three-way, all or nothing. A file that already has the result is left alone.
func (p *Patch) Apply(ctx context.Context, root string, o ApplyOptions) (Applied, error) {
	return Applied{}, errors.ErrUnsupported
}

// Recovered says what Recover did with an apply that was cut short.
type Recovered struct {
	Note     string
	Finished bool // false: rolled back
}

// Recover finishes or rolls back the apply in journal. It returns nil when there was none.
func Recover(ctx context.Context, journal string) (*Recovered, error) {
	return nil, errors.ErrUnsupported
}

// BranchOptions describe the branch that Branch makes.
type BranchOptions struct {
	Name, Message string
	// Base is the commit that the snapshot was taken on.
	Base string
	// Uncommitted turns Base's files into the snapshot: each New image is a file's raw bytes, nil for a deleted file.
	// If it changes anything once cleaned, it becomes a commit of its own under the patch's.
	Uncommitted *Patch
}

// Branch commits the patch on a new branch of the repository at root, through its clean filters.
// It leaves HEAD, the index and the files alone, and returns the paths of the user's uncommitted work that it committed too.
func (p *Patch) Branch(ctx context.Context, root string, o BranchOptions) (disclosed []string, err error) {
	return nil, errors.ErrUnsupported
}

// CheckBranch says, before a run starts, why the repository at root cannot get a new branch of this name.
func CheckBranch(ctx context.Context, root, name string) error { return errors.ErrUnsupported }
