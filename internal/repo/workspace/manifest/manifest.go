// Package manifest records what a workspace holds and which live files it was copied from.
//
// Each node states a fact that stays true whatever happens later: a copy with this stamp has the content of a live
// file with that stamp. An old manifest is therefore never wrong, only less useful.
package manifest

import (
	"slices"
	"strings"

	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/gitcopy"
)

// Manifest is a workspace's base.
type Manifest struct {
	// Root is the project's path.
	Root      string
	Relocated bool
	Top       Node
}

// Role says what a live file is to the workspace.
type Role uint8

// The roles.
const (
	Omitted    Role = iota // not copied
	Source                 // copied; changes go into the patch
	Dependency             // copied; changes are undone
)

// Verdict is what the ignore rules said of a name.
type Verdict uint8

// The verdicts.
const (
	Unasked Verdict = iota
	Ignored
	Kept
)

// Node is one name in a live folder.
type Node struct {
	Name string
	// OID is the git blob name of a source file's raw bytes.
	OID string
	// Filtered is the blob that git's filters make of those bytes, if that is known and is another.
	Filtered string
	// Live and Copy are the stamps of the two files. Zero means that the next look must not trust them.
	Live, Copy fsys.Stamp
	// Folder is set for a folder that is copied.
	Folder *Folder
	// Entry is the position in the repository's index, plus one. Zero means untracked.
	Entry   uint32
	Perm    uint16
	Kind    fsys.Kind
	Role    Role
	Verdict Verdict
	// Vouched means that the user's git took the file as equal to its index entry.
	Vouched bool
}

// Folder is a folder's content.
type Folder struct {
	// Nodes is sorted by name.
	Nodes []Node
	// Rules is the content of its .gitignore, which had the stamp RulesStamp.
	Rules      string
	RulesStamp fsys.Stamp
	// Repo is set at the top of a work tree.
	Repo *gitcopy.Repo
}

// Search returns where name is in Nodes, or would be.
func (f *Folder) Search(name string) (int, bool) {
	lo, hi := 0, len(f.Nodes)
	for lo < hi {
		if mid := (lo + hi) / 2; f.Nodes[mid].Name < name {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo, lo < len(f.Nodes) && f.Nodes[lo].Name == name
}

// Find returns the node with that name, or nil.
func (f *Folder) Find(name string) *Node {
	if i, found := f.Search(name); found {
		return &f.Nodes[i]
	}
	return nil
}

// Add returns the node with that name, making it if need be. Other pointers into the folder become invalid.
func (f *Folder) Add(name string) *Node {
	i, found := f.Search(name)
	if !found {
		f.Nodes = slices.Insert(f.Nodes, i, Node{Name: name})
	}
	return &f.Nodes[i]
}

// Relist makes the nodes match the sorted names, keeping those that stay.
func (f *Folder) Relist(names []string) {
	nodes := make([]Node, len(names))
	for i, name := range names {
		if old := f.Find(name); old != nil {
			nodes[i] = *old
		}
		nodes[i].Name = name
	}
	f.Nodes = nodes
}

// Nearest follows a path down from n as far as there are nodes, and reports whether it got to the end.
func (n *Node) Nearest(path string) (*Node, bool) {
	for name := range strings.SplitSeq(path, "/") {
		if n.Folder == nil {
			return n, false
		}
		next := n.Folder.Find(name)
		if next == nil {
			return n, false
		}
		n = next
	}
	return n, true
}

// Walk visits n, whose path is given, and then the nodes below it wherever visit returns true.
func (n *Node) Walk(path string, visit func(path string, n *Node) bool) {
	if !visit(path, n) || n.Folder == nil {
		return
	}
	for i := range n.Folder.Nodes {
		child := &n.Folder.Nodes[i]
		child.Walk(fsys.Join(path, child.Name), visit)
	}
}

// Repos returns the repositories at and below n, outer ones first.
func (n *Node) Repos() []*gitcopy.Repo {
	if n.Folder == nil || n.Role != Source {
		return nil
	}
	var repos []*gitcopy.Repo
	if n.Folder.Repo != nil {
		repos = append(repos, n.Folder.Repo)
	}
	for i := range n.Folder.Nodes {
		repos = append(repos, n.Folder.Nodes[i].Repos()...)
	}
	return repos
}
