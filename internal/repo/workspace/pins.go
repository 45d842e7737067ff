package workspace

import (
	"context"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/workspace/gitcopy"
)

const submoduleMode = 0o160000

// movedPins returns the submodules that the delegate left on another commit.
func (c *capture) movedPins(ctx context.Context) ([]record.Pin, error) {
	repos := c.base.Top.Repos()
	var pins []record.Pin
	for i, repo := range repos {
		if i == 0 || repo.Head == "" {
			continue
		}
		head := headNow(repo, c.slot.Tree)
		if head == "" || head == repo.Head {
			continue
		}
		pinned, err := isSubmodule(repo, repos[:i])
		if err != nil {
			return nil, err
		}
		if !pinned {
			continue
		}
		if repo.Git("cat-file", "-e", head+"^{commit}").Run(ctx) != nil {
			c.remarks.add("delivered as edits and not as a moved pin, because your copy of the submodule lacks the new commit", repo.Path)
			continue
		}
		pins = append(pins, record.Pin{Path: repo.Path, Old: repo.Head, New: head})
	}
	return pins, nil
}

// headNow returns the commit that a repository in the tree is on, or nothing.
func headNow(repo *gitcopy.Repo, tree string) string {
	used := repo.OpenUsed(tree)
	if used == nil {
		return ""
	}
	defer used.Close()
	return used.Head("HEAD", used.Refs())
}

// isSubmodule reports whether one of the outer repositories pins repo.
func isSubmodule(repo *gitcopy.Repo, outer []*gitcopy.Repo) (bool, error) {
	for _, parent := range outer {
		name, inside := strings.CutPrefix("/"+repo.Path, strings.TrimSuffix("/"+parent.Path, "/")+"/")
		if !inside {
			continue
		}
		if err := parent.LoadIndex(); err != nil {
			return false, err
		}
		if i := parent.Index.All().Find(name, -1); i >= 0 && parent.Index.Entries[i].Mode() == submoduleMode {
			return true, nil
		}
	}
	return false, nil
}
