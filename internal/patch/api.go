package patch

import (
	"context"
	"errors"
)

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
