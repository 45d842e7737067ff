// Package patch holds a change as both images of every file, and lands it in a tree or on a branch.
package patch

import (
	"context"
	"errors"
	"io"

	"github.com/locum/locum/internal/record"
)

// Mode is a file's kind, as git spells it.
type Mode uint32

// The kinds of file.
const (
	Regular    Mode = 0o100644
	Executable Mode = 0o100755
	Symlink    Mode = 0o120000
)

// Image is one version of a file. A symlink's content is its target.
type Image struct {
	Mode Mode
	Hash string // SHA-256 of the content, in hex
	Size int64
}

// Change is one path's two images. Old is nil for a new file, New for a deleted one.
type Change struct {
	Path     string // slash-separated, relative to the project's root; any bytes but NUL
	Old, New *Image
}

// Patch is a set of changes, stored in a folder of its own.
type Patch struct {
	Dir     string
	Changes []Change // sorted by path
}

// Builder collects a patch in a folder. Store is safe for concurrent use.
type Builder struct{}

// NewBuilder starts a patch in dir. Until Finish, a patch already there stays whole.
func NewBuilder(dir string) (*Builder, error) { return nil, errors.ErrUnsupported }

// Store streams one image into the patch.
func (b *Builder) Store(mode Mode, content io.Reader) (*Image, error) {
	return nil, errors.ErrUnsupported
}

// Finish drops changes whose images are equal, writes the index and the diff text, and proves that they rebuild the result.
func (b *Builder) Finish(ctx context.Context, changes []Change) (*Patch, error) {
	return nil, errors.ErrUnsupported
}

// Load opens the patch in dir. Without one, the error is fs.ErrNotExist.
func Load(dir string) (*Patch, error) { return nil, errors.ErrUnsupported }

// Open returns an image's content.
func (p *Patch) Open(img *Image) (io.ReadCloser, error) { return nil, errors.ErrUnsupported }

// DiffFile is the path of the patch in git's format.
func (p *Patch) DiffFile() string { return "" }

// Stats is the diffstat, sorted by path.
func (p *Patch) Stats() []record.FileStat { return nil }

// Prove checks that the images are whole and that the diff text turns the old ones into the new.
func (p *Patch) Prove(ctx context.Context) error { return errors.ErrUnsupported }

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
