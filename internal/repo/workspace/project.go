// Package workspace keeps pooled byte mirrors of a project, and finds what a delegate changed in one.
package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/locum/locum/internal/repo/workspace/gitcopy"
	"github.com/locum/locum/internal/util/text"
)

// Project is the tree that a run mirrors.
type Project struct {
	// Root is the real path of the work tree's top, or of the folder itself when it is in no repository.
	Root string
	// Sub is the user's folder relative to Root, "." at the top.
	Sub string
	// GitDirs are the real paths of the repository's git folders; none when there is no repository.
	GitDirs []string
}

// Find returns the project that holds dir, without starting a process. It refuses the home folder and "/".
// A repository at either of them, such as one of dotfiles, does not claim the folders below it.
func Find(dir string) (Project, error) {
	dir, err := realFolder(dir)
	if err != nil {
		return Project{}, err
	}
	tooWide := []string{"/"}
	if home, err := filepath.EvalSymlinks(os.Getenv("HOME")); err == nil {
		tooWide = append(tooWide, home)
	}
	if slices.Contains(tooWide, dir) {
		return Project{}, fmt.Errorf("%s is not a project, and locum would copy all of it: go to a project's folder, or name one with -C", text.Name(dir))
	}
	for top := dir; !slices.Contains(tooWide, top); top = filepath.Dir(top) {
		if filepath.Base(top) == gitName {
			return Project{}, fmt.Errorf("%s is inside a .git folder: go to the project's files", text.Name(dir))
		}
		at, err := gitcopy.Locate(top)
		if err != nil {
			return Project{}, err
		}
		if at.GitDir != "" {
			sub, err := filepath.Rel(top, dir)
			return Project{Root: top, Sub: sub, GitDirs: slices.Compact([]string{at.GitDir, at.Common})}, err
		}
	}
	return Project{Root: dir, Sub: "."}, nil
}

func realFolder(dir string) (string, error) {
	path, err := filepath.Abs(dir)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return "", fmt.Errorf("find the project: %w", err)
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", fmt.Errorf("find the project: %s is not a folder", text.Name(dir))
	}
	return path, nil
}
