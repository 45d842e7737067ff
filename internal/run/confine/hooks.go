package confine

import (
	"path/filepath"

	"github.com/locum/locum/internal/config"
)

// UntrustedHooks lists the hooks in tree, the project or a copy of it, that the engine would run although the user has
// not agreed to them. Agents look in every folder from the working one up, and only the root's hooks can be trusted.
func (s Site) UntrustedHooks(tree, engine string) []string {
	var paths []string
	for dir := filepath.Clean(s.Project.Sub); ; dir = filepath.Dir(dir) {
		for _, name := range config.UnstoppableHooks(filepath.Join(tree, dir), engine) {
			name = filepath.Join(dir, name)
			if !s.Settings.Trust.GrantsFile(name) {
				paths = append(paths, name)
			}
		}
		if dir == "." {
			return paths
		}
	}
}
