package workspace

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/ignore"
	"github.com/locum/locum/internal/repo/workspace/manifest"
)

// absorb applies a patch to the tree and makes the result part of the base.
func (m *mirror) absorb(ctx context.Context, p *patch.Patch) error {
	if err := fsys.Tick(m.slot.Lock); err != nil {
		return err
	}
	applied, err := p.Apply(ctx, m.slot.Tree, patch.ApplyOptions{})
	if err != nil {
		return err
	}
	for _, name := range applied.Written {
		if err := m.adopt(name); err != nil {
			return err
		}
	}
	return nil
}

// adopt makes the manifest agree with the tree along one path. What it touches gets no live stamp,
// so the next Mirror looks at the project again.
func (m *mirror) adopt(name string) (err error) {
	at := topOf(m.base)
	var st fsys.Stat
	for part := range strings.SplitSeq(name, "/") {
		at.node.Live, at.node.Copy = 0, 0
		here := fsys.Join(at.path, part)
		if err := m.tree.Stat(here, &st); err != nil {
			return err
		}
		n := at.node.Folder.Add(part)
		if st.Kind() == fsys.Folder {
			if n.Folder == nil {
				*n = manifest.Node{Name: part, Kind: fsys.Folder, Role: manifest.Source, Folder: &manifest.Folder{}}
			}
			at = at.into(n)
			continue
		}
		if part == ignore.File {
			m.adoptRules(at, here)
		}
		if st.Kind() == fsys.Missing {
			*n = manifest.Node{Name: part}
			return nil
		}
		*n = manifest.Node{Name: part, Kind: st.Kind(), Role: manifest.Source, Perm: st.Perm(), Entry: n.Entry}
		if n.OID, err = m.moved.hash(at.repo, m.tree, here, n.Kind); err != nil {
			return err
		}
		return m.adoptFile(at, n, &st)
	}
	return nil
}

func (m *mirror) adoptFile(at *place, n *manifest.Node, st *fsys.Stat) error {
	dir, err := m.tree.Sub(at.path)
	if err != nil {
		return err
	}
	defer dir.Close()
	if n.Kind == fsys.Link { // the patch holds the project's spelling of the target
		target, err := dir.Readlink(n.Name)
		if err := cmp.Or(err, dir.Remove(n.Name), dir.Symlink(m.moved.link(target), n.Name), dir.Stat(n.Name, st)); err != nil {
			return err
		}
	}
	n.Copy = st.Stamp()
	return m.settled(dir, at, n, st)
}

func (m *mirror) adoptRules(at *place, file string) {
	rules, _ := m.tree.ReadAll(file) // none if it was deleted
	at.node.Folder.Rules, at.node.Folder.RulesStamp = string(rules), 0
	at.node.Walk(path.Dir(file), func(_ string, n *manifest.Node) bool {
		n.Verdict = manifest.Unasked
		return n.Role == manifest.Source
	})
}
