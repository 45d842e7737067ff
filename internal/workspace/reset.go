package workspace

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/patch"
	"github.com/locum/locum/internal/text"
	"github.com/locum/locum/internal/workspace/fsys"
	"github.com/locum/locum/internal/workspace/gitcopy"
	"github.com/locum/locum/internal/workspace/manifest"
)

// Reset makes the tree exactly base + p (nil: the base): leftovers and dependency edits go, the private .git is
// rebuilt, and every file that differs from the base, or is put back, gets a new mtime.
// A dependency that was edited is put back as the project has it now.
func (s *Slot) Reset(ctx context.Context, p *patch.Patch) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.explain("reset the workspace", s.reset(ctx, p))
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
	if err := s.restore(ctx, tree, base); err != nil || p == nil {
		return err
	}
	return overlay{slot: s, tree: tree, base: base, patch: p}.run(ctx)
}

// restore makes the tree the base again.
func (s *Slot) restore(ctx context.Context, tree fsys.Dir, base *manifest.Manifest) error {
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
	changed, err := (&repair{tree: tree, workers: 1, write: write, settled: markClean}).run(ctx, base)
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

// overlay writes a patch's new images over the base.
type overlay struct {
	slot  *Slot
	tree  fsys.Dir
	base  *manifest.Manifest
	patch *patch.Patch
}

func (o overlay) run(ctx context.Context) error {
	var untracked, tracked []patch.Change
	for _, c := range o.patch.Changes {
		if slices.ContainsFunc(strings.Split(c.Path, "/"), isGit) {
			return fmt.Errorf("the patch writes to %s, inside a .git folder", text.Name(c.Path))
		}
		n, exact := o.base.Top.Nearest(c.Path)
		switch {
		case c.New == nil && exact:
			if err := o.delete(c.Path); err != nil {
				return err
			}
		case c.New == nil:
		case exact && n.Entry != 0:
			tracked = append(tracked, c)
		default:
			untracked = append(untracked, c)
		}
	}
	// An untracked file may be something that the delegate built, so to make it must be older than its sources.
	for i, changes := range [][]patch.Change{untracked, tracked} {
		if i > 0 && len(untracked) > 0 && len(tracked) > 0 {
			if err := fsys.Tick(o.slot.Lock); err != nil {
				return err
			}
		}
		for _, c := range changes {
			if err := cmp.Or(context.Cause(ctx), o.write(c)); err != nil {
				return err
			}
		}
	}
	return nil
}

// delete removes a file of the base, and the folders that this leaves empty.
func (o overlay) delete(name string) error {
	err := o.tree.Remove(name)
	for dir := path.Dir(name); dir != "." && os.Remove(o.tree.Path(dir)) == nil; {
		dir = path.Dir(dir)
	}
	return err
}

func (o overlay) write(c patch.Change) error {
	var st fsys.Stat
	for i := range len(c.Path) {
		if c.Path[i] != '/' {
			continue
		}
		err := o.tree.Stat(c.Path[:i], &st)
		if err == nil && st.Kind() != fsys.Folder {
			err = o.tree.Mkdir(c.Path[:i]) // fails on a link, so nothing is written through one
		}
		if err != nil {
			return err
		}
	}
	content, err := o.patch.Open(c.New)
	if err != nil {
		return err
	}
	defer content.Close()
	perm := uint16(c.New.Mode & 0o777)
	if n, exact := o.base.Top.Nearest(c.Path); exact && n.Role == manifest.Source && n.Kind == fsys.File && modeOf(n.Kind, n.Perm) == c.New.Mode {
		perm = n.Perm
	}
	if err := o.tree.Remove(c.Path); err != nil {
		return err
	}
	return o.slot.relocation(o.base).write(o.tree, c.Path, c.New.Mode, perm, content)
}
