// Package patch holds a change as both images of every file, and lands it in a tree or on a branch.
package patch

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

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
	Mode Mode   `json:"mode"`
	Hash string `json:"sha256"` // SHA-256 of the content, in hex
	Size int64  `json:"size"`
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
	// Pins are the submodules that move. Changes holds their files, and MovePins does the rest.
	Pins []record.Pin

	lines   map[string]lineCount
	newDiff string // see index.NewDiff
	// borrowed maps the hashes of images that lie in another patch to their files.
	borrowed map[string]string
}

// The names inside a patch's folder.
const (
	indexName  = "index.json"
	diffName   = "changes.diff"
	imagesName = "images"
	tempPrefix = "tmp-"
)

// Open returns an image's content. A damaged image gives an error in place of its end.
func (p *Patch) Open(img *Image) (io.ReadCloser, error) {
	if img == nil {
		return io.NopCloser(strings.NewReader("")), nil
	}
	file, err := os.Open(p.imageFile(img))
	if errors.Is(err, fs.ErrNotExist) {
		// Not wrapped: to callers, fs.ErrNotExist means that there is no patch.
		return nil, fmt.Errorf("the stored patch is damaged: %s is missing", p.imageFile(img))
	}
	if err != nil {
		return nil, err
	}
	return &checkedReader{file: file, sum: sha256.New(), want: img}, nil
}

// DiffFile is the path of the patch in git's format.
func (p *Patch) DiffFile() string {
	if p.newDiff != "" {
		pending := filepath.Join(p.Dir, p.newDiff)
		if _, err := os.Lstat(pending); err == nil {
			return pending
		}
	}
	return filepath.Join(p.Dir, diffName)
}

// Stats is the diffstat, sorted by path.
func (p *Patch) Stats() []record.FileStat {
	stats := make([]record.FileStat, len(p.Changes))
	for i, c := range p.Changes {
		kind, n := "modified", p.lines[c.Path]
		if c.Old == nil {
			kind = "added"
		} else if c.New == nil {
			kind = "deleted"
		}
		stats[i] = record.FileStat{Path: c.Path, Change: kind, Added: n.Added, Removed: n.Removed, Binary: n.Binary, LineEnds: n.LineEnds}
	}
	return stats
}

// Empty reports whether the patch changes no file and moves no submodule.
func (p *Patch) Empty() bool { return len(p.Changes) == 0 && len(p.Pins) == 0 }

// Equal reports whether two patches do the same, byte for byte.
func (p *Patch) Equal(other *Patch) bool {
	return slices.EqualFunc(p.Changes, other.Changes, Change.Equal) && slices.Equal(p.Pins, other.Pins)
}

// Paths returns the changed paths, sorted. A submodule is among them if it moves and none of its files changes.
func (p *Patch) Paths() []string {
	var paths []string
	for _, c := range p.Changes {
		paths = append(paths, c.Path)
	}
	return WithPins(paths, p.Pins)
}

// Reversed returns the patch that takes p back. It shares p's images, has no diff text, and is only for applying.
func (p *Patch) Reversed() *Patch {
	back := &Patch{Dir: p.Dir, borrowed: p.borrowed}
	for _, c := range p.Changes {
		back.Changes = append(back.Changes, Change{Path: c.Path, Old: c.New, New: c.Old})
	}
	return back
}

// Find returns the change to path, if there is one.
func (p *Patch) Find(path string) (Change, bool) {
	i, found := slices.BinarySearchFunc(p.Changes, path, func(c Change, path string) int { return strings.Compare(c.Path, path) })
	if !found {
		return Change{}, false
	}
	return p.Changes[i], true
}

func (p *Patch) imageFile(img *Image) string {
	return cmp.Or(p.borrowed[img.Hash], filepath.Join(p.Dir, imagesName, img.Hash))
}

func (p *Patch) copyImage(w io.Writer, img *Image) error {
	r, err := p.Open(img)
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = copyContent(w, r)
	return err
}

// Content returns all of an image, which must be small enough for that.
func (p *Patch) Content(img *Image) ([]byte, error) {
	r, err := p.Open(img)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	// With room for one more read, the buffer never has to grow.
	buffer := bytes.NewBuffer(make([]byte, 0, min(img.size(), maxTextBytes)+bytes.MinRead))
	_, err = buffer.ReadFrom(r)
	return buffer.Bytes(), err
}

// readAll takes the results of a call that opens something.
func readAll(r io.ReadCloser, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

var copyBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// copyContent is io.Copy with a buffer that is used again, since a patch can have thousands of files.
func copyContent(w io.Writer, r io.Reader) (int64, error) {
	buffer, _ := copyBuffers.Get().(*[64 << 10]byte)
	defer copyBuffers.Put(buffer)
	// A bare file would copy itself, through a new buffer each time.
	return io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{r}, buffer[:])
}

func (img *Image) size() int64 {
	if img == nil {
		return 0
	}
	return img.Size
}

func (img *Image) isLink() bool { return img != nil && img.Mode == Symlink }

func (img *Image) equal(other *Image) bool {
	return img == other || (img != nil && other != nil && *img == *other)
}

// checkedReader reads an image and compares it with its hash.
type checkedReader struct {
	file *os.File
	sum  hash.Hash
	read int64
	want *Image
}

func (r *checkedReader) Read(p []byte) (int, error) {
	n, err := r.file.Read(p)
	r.sum.Write(p[:n])
	r.read += int64(n)
	if r.read > r.want.Size || (errors.Is(err, io.EOF) && (r.read != r.want.Size || hexSum(r.sum) != r.want.Hash)) {
		return 0, fmt.Errorf("the stored patch is damaged: %s does not match its hash", r.file.Name())
	}
	return n, err
}

func (r *checkedReader) Close() error { return r.file.Close() }

func hexSum(h hash.Hash) string { return hex.EncodeToString(h.Sum(nil)) }
