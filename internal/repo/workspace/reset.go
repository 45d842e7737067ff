package workspace

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/gitcopy"
	"github.com/locum/locum/internal/repo/workspace/manifest"
)

// Reset makes the tree exactly base + p (nil: the base): leftovers and dependency edits go, the private .git is
// rebuilt, and every file that differs from the base, or is put back, gets a new mtime.
// A dependency that was edited is put back as the project has it now.
//
// The first Reset relies on what the last Capture saw, so whoever writes in the tree after a Capture must capture again.
func (s *Slot) Reset(ctx context.Context, p *patch.Patch) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.littered = true // checks come next
	err := s.reset(ctx, p)
	// A later one surveys the tree, which also brings the private index up to date with the files that this one put back.
	s.wasReset = true
	s.captured = nil
	return s.explain("reset the workspace", err)
}

func (s *Slot) reset(ctx context.Context, p *patch.Patch) error {
	base, err := s.load()
	if err != nil {
		return err
	}
	tree, err := s.openTree()
	if err != nil {
		return err
	}
	defer tree.Close()
	if err := s.restore(ctx, tree, base, p); err != nil || p == nil {
		return err
	}
	if err := (overlay{slot: s, tree: tree, base: base, patch: p}).run(ctx); err != nil {
		return err
	}
	// A submodule that cannot move still has the patch's files, which are what the checks need.
	_ = patch.MovePins(ctx, s.Tree, p.Pins)
	return nil
}

// restore makes the tree the base again, but for the files of a patch that is about to be written.
func (s *Slot) restore(ctx context.Context, tree fsys.Dir, base *manifest.Manifest, coming *patch.Patch) error {
	live, err := fsys.Open(base.Root)
	if err != nil {
		return err
	}
	defer live.Close()
	repos := base.Top.Repos()
	for _, repo := range repos {
		if err := repo.LoadIndex(); err != nil {
			return err
		}
	}
	var blobs gitcopy.Blobs
	defer blobs.Close()
	c := copier{live: live, start: time.Now(), moved: s.relocation(base), remarks: &remarks{}}
	write := func(to fsys.Dir, at *place, n *manifest.Node) error {
		if n.Role == manifest.Dependency {
			return c.copy(to, at, n)
		}
		return blobs.Read(ctx, at.repo, n.OID, func(content io.Reader) error {
			return c.moved.write(to, n.Name, modeOf(n.Kind, n.Perm), n.Perm, content)
		})
	}
	// One worker, because blobs come from one git at a time.
	r := repair{tree: tree, workers: 1, write: write, settled: markClean, coming: coming, known: s.captured}
	changed, err := r.run(ctx, base)
	if err == nil && changed {
		err = base.Save(s.path(manifestName))
	}
	for _, repo := range repos {
		if err == nil {
			err = repo.Install(s.Tree, false)
		}
	}
	return cmp.Or(err, fsys.Tick(s.Lock))
}
