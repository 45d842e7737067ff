package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/dirs"
)

const (
	// levelsAbove is how far a relative path may lead out of a relocated tree: ../sibling and ../../libs/x.
	levelsAbove = 2
	// maxNeighbours bounds the links in one folder. A larger one is a dump, such as /tmp.
	maxNeighbours = 2000
)

// lastNames splits the names that the tree's path shares with the project's from the folder that holds them.
func lastNames(root string) (above string, names []string) {
	for above = root; len(names) < levelsAbove && above != "/"; above = filepath.Dir(above) {
		names = slices.Insert(names, 0, filepath.Base(above))
	}
	return above, names
}

// place gives the tree the project's own name, which tools take for the project's.
func (s *Slot) place(root string) {
	_, names := lastNames(root)
	if tree := filepath.Join(s.path(treeName), filepath.Join(names...)); tree != s.Tree {
		s.Tree = tree
	}
}

// surround makes the folders above the tree. Where processes see them, they hold links to the project's neighbours,
// so that a dependency on ../sibling resolves. A link opens nothing: the enforcer judges what it leads to.
func (s *Slot) surround(root string, relocated bool) error {
	s.place(root)
	live, names := lastNames(root)
	dir := s.path(treeName)
	for _, name := range names {
		var neighbours []string
		if relocated {
			neighbours = neighboursOf(live, name)
		}
		if err := furnish(dir, name, live, neighbours); err != nil {
			return err
		}
		dir, live = filepath.Join(dir, name), filepath.Join(live, name)
	}
	return nil
}

// neighboursOf lists, sorted, what is beside name in dir. Dot files are settings that a tool would then find twice.
func neighboursOf(dir, name string) []string {
	f, err := os.Open(dir)
	if err != nil {
		return nil // A folder such as /home may be passed through but not listed.
	}
	defer f.Close()
	names, _ := f.Readdirnames(maxNeighbours)
	slices.Sort(names)
	return slices.DeleteFunc(names, func(n string) bool { return n == name || strings.HasPrefix(n, ".") })
}

// furnish leaves in dir only the folder named kept, and a link to each of the names in live.
func furnish(dir, kept, live string, names []string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	linked := map[string]bool{}
	for _, e := range entries {
		if _, wanted := slices.BinarySearch(names, e.Name()); wanted && e.Type() == os.ModeSymlink || e.Name() == kept && e.IsDir() {
			linked[e.Name()] = true
		} else if err := dirs.Remove(filepath.Join(dir, e.Name())); err != nil {
			return err
		}
	}
	for _, name := range names {
		if !linked[name] {
			if err := os.Symlink(filepath.Join(live, name), filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}
