package gitcopy

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// Location is where a work tree's repository is. Without one, only Top is set.
type Location struct {
	Top string
	// GitDir holds HEAD and the index, Common the objects and refs. They differ in a linked worktree.
	GitDir, Common string
}

// Locate finds the repository whose work tree starts at top, without running git.
// A .git folder that is no repository counts as none; a .git file that leads nowhere is an error.
func Locate(top string) (Location, error) {
	none := Location{Top: top}
	dir := filepath.Join(top, ".git")
	info, err := os.Stat(dir)
	pointer := err == nil && info.Mode().IsRegular()
	if pointer {
		dir = resolve(top, strings.TrimPrefix(readLine(dir), "gitdir: "))
	}
	common := resolve(dir, readLine(filepath.Join(dir, "commondir")))
	_, headErr := os.Lstat(filepath.Join(dir, "HEAD"))
	_, objectsErr := os.Stat(filepath.Join(common, "objects"))
	switch {
	case headErr == nil && objectsErr == nil:
		return Location{Top: top, GitDir: resolve(dir, ""), Common: common}, nil
	case pointer:
		return none, fmt.Errorf("%s points to no repository: run `git worktree repair`, or delete it", text.Name(filepath.Join(top, ".git")))
	}
	return none, nil
}

// resolve returns the real path of path, which may be relative to dir.
func resolve(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = dir + "/" + path
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

// readText returns the content of a file that git treats as empty when it cannot be read.
func readText(path string) string {
	data, _ := os.ReadFile(path)
	return strings.TrimPrefix(string(data), "\ufeff")
}

func readLine(path string) string { return strings.TrimRight(readText(path), "\r\n") }
