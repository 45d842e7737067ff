package workspace

import (
	"context"
	"io"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/gitcopy"
)

// store puts both images of each edit into the patch.
func (c *capture) store(ctx context.Context, b *patch.Builder) ([]patch.Change, error) {
	changes := make([]patch.Change, len(c.edits))
	var blobs gitcopy.Blobs
	defer blobs.Close()
	var jobs []int
	for i, e := range c.edits {
		if jobs = append(jobs, i); i+1 < len(c.edits) && c.edits[i+1].repo == e.repo {
			continue // one repository at a time, or each turn would start a git
		}
		err := fsys.Spread(ctx, fsys.Workers(), jobs, func(i int) (_ []int, err error) {
			changes[i], err = c.images(ctx, b, &blobs, c.edits[i])
			return nil, err
		})
		if err != nil {
			return nil, err
		}
		jobs = nil
	}
	return changes, nil
}

// images stores one edit. A file that was only touched gives a change without images.
func (c *capture) images(ctx context.Context, b *patch.Builder, blobs *gitcopy.Blobs, e edit) (patch.Change, error) {
	change := patch.Change{Path: e.path}
	if e.kind == fsys.File && e.perm&ownerRead == 0 && !c.live {
		if err := c.tree.Chmod(e.path, e.perm|ownerRead); err != nil {
			return change, err
		}
	}
	if same, err := c.unchanged(e); same || err != nil {
		return change, passOver(c.live, err)
	}
	if e.kind != fsys.Missing {
		err := c.moved.read(c.tree, e.path, e.kind, func(_ int64, content io.Reader) (err error) {
			change.New, err = b.Store(modeOf(e.kind, e.perm), content)
			return err
		})
		if err != nil {
			return change, passOver(c.live, err)
		}
	}
	if e.old == nil {
		return change, nil
	}
	change.Old = c.storeFromProject(b, e)
	if change.Old != nil {
		return change, nil
	}
	var err error
	change.Old, err = storeBlob(ctx, b, blobs, e.repo, e.old.OID, modeOf(e.old.Kind, e.old.Perm))
	return change, err
}

// storeFromProject stores an edit's old image from the user's own file, which is quicker than asking git.
// It returns nil unless that file still has the base's very bytes.
func (c *capture) storeFromProject(b *patch.Builder, e edit) *patch.Image {
	project, err := fsys.Open(c.base.Root)
	if err != nil {
		return nil
	}
	defer project.Close()
	file, err := project.Read(e.path)
	if err != nil {
		return nil
	}
	defer file.Close()
	if file.Stat.Stamp() != e.old.Live {
		return nil
	}
	name := e.repo.NewBlobHash(file.Stat.Size)
	img, err := b.Store(modeOf(e.old.Kind, e.old.Perm), io.TeeReader(file, name))
	if err != nil || string(name.Sum(nil)) != e.old.OID {
		return nil
	}
	return img
}

// unchanged reports whether a file whose stamp has changed is no edit after all.
func (c *capture) unchanged(e edit) (bool, error) {
	if e.old == nil || e.kind == fsys.Missing || modeOf(e.kind, e.perm) != modeOf(e.old.Kind, e.old.Perm) {
		return false, nil
	}
	oid, err := c.moved.hash(e.repo, c.tree, e.path, e.kind)
	// The private .git has no filters, so git checkout there brings back an LFS pointer or ciphertext.
	return oid == e.old.OID || oid == e.old.Filtered, err
}

func storeBlob(ctx context.Context, b *patch.Builder, blobs *gitcopy.Blobs, repo *gitcopy.Repo, oid string, mode patch.Mode) (img *patch.Image, err error) {
	err = blobs.Read(ctx, repo, oid, func(content io.Reader) (err error) {
		img, err = b.Store(mode, content)
		return err
	})
	return img, err
}
