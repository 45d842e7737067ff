package workspace

import (
	"iter"

	"github.com/locum/locum/internal/repo/workspace/manifest"
)

// Listing returns a function that yields the names in a folder of the base, and whether each is a folder. It reads no folder.
// The top is ".". The function is safe for concurrent use, until another method of the slot is called.
func (s *Slot) Listing() (func(dir string) iter.Seq2[string, bool], error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	base, err := s.load()
	if err != nil {
		return nil, s.explain("list the workspace", err)
	}
	return func(dir string) iter.Seq2[string, bool] {
		nodes := nodesIn(base, dir)
		return func(yield func(string, bool) bool) {
			for i := range nodes {
				n := &nodes[i]
				if n.Role != manifest.Omitted && !yield(n.Name, n.Folder != nil) {
					return
				}
			}
		}
	}, nil
}

func nodesIn(base *manifest.Manifest, dir string) []manifest.Node {
	if dir == "." {
		return base.Top.Folder.Nodes
	}
	if n, exact := base.Top.Nearest(dir); exact && n.Folder != nil {
		return n.Folder.Nodes
	}
	return nil
}
