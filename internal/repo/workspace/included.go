package workspace

import "github.com/locum/locum/internal/repo/workspace/manifest"

// Included returns the ignored files and folders that are in the base only because an include named something in them.
func (s *Slot) Included() ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	base, err := s.load()
	if err != nil {
		return nil, err
	}
	var included []string
	base.Top.Walk("", func(name string, n *manifest.Node) bool {
		isEnvironment := n.Folder != nil && n.Folder.Find("pyvenv.cfg") != nil
		if n.Role == manifest.Dependency && !isDependency(n.Name, n.Kind) && !isEnvironment {
			included = append(included, name)
		}
		return n.Role == manifest.Source && !isDependency(n.Name, n.Kind)
	})
	return included, nil
}
