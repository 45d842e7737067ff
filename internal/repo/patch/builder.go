package patch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/locum/locum/internal/record"
)

// Builder collects a patch in a folder. Store is safe for concurrent use.
type Builder struct {
	// Pins become the patch's.
	Pins []record.Pin

	dir string
}

// NewBuilder starts a patch in dir. Until Finish, a patch already there stays whole.
// A folder has one Builder at a time.
func NewBuilder(dir string) (*Builder, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return &Builder{dir: dir}, os.MkdirAll(filepath.Join(dir, imagesName), 0o700)
}

// Store streams one image into the patch.
func (b *Builder) Store(mode Mode, content io.Reader) (*Image, error) {
	img, sum := &Image{Mode: mode}, sha256.New()
	temp, err := writeTemp(filepath.Join(b.dir, imagesName), func(w io.Writer) (err error) {
		img.Size, err = copyContent(io.MultiWriter(w, sum), content)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("store a file of the patch: %w", err)
	}
	img.Hash = hexSum(sum)
	final := filepath.Join(b.dir, imagesName, img.Hash)
	// Replacing an equal file would make ext4 flush the new one at once.
	if info, err := os.Lstat(final); err == nil && info.Size() == img.Size {
		return img, os.Remove(temp)
	}
	return img, os.Rename(temp, final)
}

// Finish drops changes whose images are equal, writes the index and the diff text, and proves that they rebuild the result.
func (b *Builder) Finish(ctx context.Context, changes []Change) (*Patch, error) {
	p := &Patch{Dir: b.dir, Pins: b.Pins, lines: map[string]lineCount{}}
	p.Changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Old.equal(c.New) })
	slices.SortFunc(p.Changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	if err := p.validate(); err != nil {
		return nil, fmt.Errorf("build the patch: %w", err)
	}
	diff, err := writeTemp(b.dir, func(w io.Writer) error { return p.writeProvedDiff(ctx, w) })
	if err != nil {
		return nil, fmt.Errorf("write the diff: %w", err)
	}
	p.newDiff = filepath.Base(diff)
	if err := p.commit(); err != nil {
		return nil, errors.Join(err, os.Remove(diff))
	}
	if err := os.Rename(diff, filepath.Join(b.dir, diffName)); err != nil {
		return nil, err
	}
	return p, p.sweep()
}

// writeProvedDiff writes the diff, and proves its text as that is being written.
func (p *Patch) writeProvedDiff(ctx context.Context, file io.Writer) error {
	reader, writer := io.Pipe()
	var proof errgroup.Group
	proof.Go(func() error {
		err := p.proveText(ctx, reader)
		// The writer then fails with the same error.
		reader.CloseWithError(err)
		return err
	})
	writeErr := p.writeDiff(ctx, io.MultiWriter(file, writer))
	writer.Close()
	proofErr := proof.Wait()
	if writeErr != nil {
		return writeErr
	}
	return proofErr
}

// commit makes p the folder's patch.
func (p *Patch) commit() error {
	data, err := p.encodeIndex()
	if err != nil {
		return err
	}
	temp, err := writeTempBytes(p.Dir, data)
	if err != nil {
		return fmt.Errorf("write the patch's index: %w", err)
	}
	return os.Rename(temp, filepath.Join(p.Dir, indexName))
}

// sweep removes the images that p does not use, and what a killed Builder left.
func (p *Patch) sweep() error {
	used := map[string]bool{}
	for _, c := range p.Changes {
		for _, img := range []*Image{c.Old, c.New} {
			if img != nil {
				used[img.Hash] = true
			}
		}
	}
	return errors.Join(
		removeWhere(filepath.Join(p.Dir, imagesName), func(name string) bool { return !used[name] }),
		removeWhere(p.Dir, func(name string) bool { return strings.HasPrefix(name, tempPrefix) }),
	)
}

func removeWhere(dir string, unwanted func(name string) bool) error {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if unwanted(e.Name()) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, e.Name())))
		}
	}
	return err
}

// writeTemp fills a new private file in dir and returns its path. On failure there is no file.
func writeTemp(dir string, fill func(io.Writer) error) (string, error) {
	file, err := os.CreateTemp(dir, tempPrefix)
	if err != nil {
		return "", err
	}
	if err := errors.Join(fill(file), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

func writeTempBytes(dir string, data []byte) (string, error) {
	return writeTemp(dir, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
