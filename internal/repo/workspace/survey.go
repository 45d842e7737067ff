package workspace

import (
	"context"
	"slices"
	"sync"

	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/gitcopy"
	"github.com/locum/locum/internal/repo/workspace/manifest"
)

const (
	folderPerm = 0o755
	ownerAll   = 0o700
)

// place is a folder of the base.
type place struct {
	path string
	node *manifest.Node
	repo *gitcopy.Repo
	up   *place
}

func topOf(m *manifest.Manifest) *place { return &place{node: &m.Top, repo: m.Top.Folder.Repo} }

// into returns the place of a subfolder.
func (p *place) into(n *manifest.Node) *place {
	below := &place{path: fsys.Join(p.path, n.Name), node: n, repo: p.repo, up: p}
	if n.Folder.Repo != nil {
		below.repo = n.Folder.Repo
	}
	return below
}

// drift is how one folder of the tree differs from the base.
type drift struct {
	*place
	// strays are the names that the base does not have.
	strays []string
	// changed are the nodes that may have been written, removed or replaced.
	changed []*manifest.Node
	// names is what the folder holds, if it had to be listed.
	names    []string
	relisted bool
	// fresh means that the folder has just been made, and is empty.
	fresh bool
}

// lacks reports whether the folder's list shows that name is gone. The list has the last word:
// where case is ignored, a renamed file still answers to its old name.
func (d *drift) lacks(name string) bool {
	_, listed := slices.BinarySearch(d.names, name)
	return d.relisted && !listed
}

// findings are the drifts of one whole survey.
type findings struct{ drifts []drift }

func (f *findings) hasStrays() bool {
	return slices.ContainsFunc(f.drifts, func(d drift) bool { return len(d.strays) > 0 })
}

// survey compares the tree with the base. It follows no link and enters no folder that the base does not have.
type survey struct {
	tree  fsys.Dir
	clock fsys.Clock
	// live says that processes are at work in the tree, so the survey changes nothing there.
	live bool
	// sourceFoldersOnly makes a quick survey that finds strays, and no changed files.
	sourceFoldersOnly bool
	// intact, if set, hears of each file that is as it was copied.
	intact func(dir fsys.Dir, at *place, n *manifest.Node, st *fsys.Stat) error

	mu     sync.Mutex
	drifts []drift
}

func (s *survey) run(ctx context.Context, m *manifest.Manifest) ([]drift, error) {
	s.clock = s.tree.Clock()
	err := fsys.Spread(ctx, fsys.Workers(), []*place{topOf(m)}, func(at *place) ([]*place, error) {
		below, err := s.folder(at)
		return below, passOver(s.live, err)
	})
	return s.drifts, err
}

func (s *survey) folder(at *place) (below []*place, err error) {
	dir, err := s.tree.Sub(at.path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	var st fsys.Stat
	if err := dir.Stat("", &st); err != nil {
		return nil, err
	}
	d, f := drift{place: at, relisted: !s.clock.Unchanged(&st, at.node.Copy)}, at.node.Folder
	if d.relisted {
		if d.names, err = dir.Names(); err != nil {
			return nil, err
		}
		d.strays = strays(f, d.names)
	}
	for i := range f.Nodes {
		n := &f.Nodes[i]
		if n.Role == manifest.Omitted || s.sourceFoldersOnly && (n.Folder == nil || n.Role != manifest.Source) {
			continue
		}
		if d.lacks(n.Name) {
			st = fsys.Stat{}
		} else if err := dir.Stat(n.Name, &st); err != nil {
			return nil, err
		}
		switch {
		case st.Kind() == fsys.Folder && n.Kind == fsys.Folder:
			if !s.live {
				err = unlockFolder(dir, n.Name, st.Perm())
			}
			below = append(below, at.into(n))
		case st.Stamp() != n.Copy:
			d.changed = append(d.changed, n)
		case s.intact != nil:
			err = s.intact(dir, at, n, &st)
		}
		if err != nil {
			return nil, err
		}
	}
	if d.relisted || len(d.changed) > 0 {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.drifts = append(s.drifts, d)
	}
	return below, nil
}

func strays(f *manifest.Folder, names []string) (extra []string) {
	for _, name := range names {
		if n := f.Find(name); (n == nil || n.Role == manifest.Omitted) && (name != gitName || f.Repo == nil) {
			extra = append(extra, name)
		}
	}
	return extra
}

// unlockFolder gives back the rights that a delegate took from a folder.
func unlockFolder(parent fsys.Dir, name string, perm uint16) error {
	if perm&ownerAll == ownerAll {
		return nil
	}
	return parent.Chmod(name, folderPerm)
}
