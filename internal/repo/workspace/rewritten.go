package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"slices"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace/fsys"
)

// Rewritten returns the sorted source files in which the tree is not base + p. Files that neither of those has do not count.
// It stores nothing, and so costs much less than Capture. No process may be writing the tree.
func (s *Slot) Rewritten(ctx context.Context, p *patch.Patch) ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &capture{slot: s, skipsNewFiles: true}
	paths, err := c.rewritten(ctx, p)
	if err != nil {
		return nil, s.explain("compare the workspace with the patch", err)
	}
	s.littered = c.found.hasStrays()
	slices.Sort(paths)
	return paths, nil
}

func (c *capture) rewritten(ctx context.Context, p *patch.Patch) (paths []string, err error) {
	if err := c.begin(ctx); err != nil {
		return nil, err
	}
	defer c.tree.Close()
	for _, d := range c.found.drifts {
		if err := c.sort(ctx, d); err != nil {
			return nil, err
		}
	}
	for _, e := range c.edits {
		if _, patched := p.Find(e.path); patched {
			continue
		}
		same, err := c.unchanged(e)
		if err != nil {
			return nil, err
		}
		if !same {
			paths = append(paths, e.path)
		}
	}
	for _, change := range p.Changes {
		same, err := c.holds(change.Path, change.New)
		if err != nil {
			return nil, err
		}
		if !same {
			paths = append(paths, change.Path)
		}
	}
	return paths, nil
}

// holds reports whether the tree has that image at the path, or for nil no file at all.
func (c *capture) holds(path string, img *patch.Image) (bool, error) {
	var st fsys.Stat
	if err := c.tree.Stat(path, &st); err != nil {
		return false, err
	}
	isFile := st.Kind() == fsys.File || st.Kind() == fsys.Link
	if img == nil {
		return !isFile, nil
	}
	if !isFile || modeOf(st.Kind(), st.Perm()) != img.Mode {
		return false, nil
	}
	sum := sha256.New()
	err := c.moved.read(c.tree, path, st.Kind(), func(_ int64, content io.Reader) error {
		_, err := fsys.Pour(sum, content)
		return err
	})
	return hex.EncodeToString(sum.Sum(nil)) == img.Hash, err
}
