package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/gitcopy"
	"github.com/locum/locum/internal/repo/workspace/gitindex"
	"github.com/locum/locum/internal/repo/workspace/ignore"
	"github.com/locum/locum/internal/repo/workspace/manifest"
)

// wishes finds which of one repository's ignored paths the delegate wants in the patch all the same.
// It reads nothing until it is asked.
type wishes struct {
	slot *Slot
	tree fsys.Dir
	base *manifest.Manifest
	repo *gitcopy.Repo

	// index is the delegate's, and admitted holds the ignored files of this run's earlier patches.
	index    *gitindex.Index
	admitted []string
	// judge answers under the tree's own rules, which edited maps the base's to.
	judge  ignore.Judge
	edited map[*ignore.Folder]editedRules
}

// editedRules are the rules of a folder as the tree has them.
type editedRules struct {
	folder *ignore.Folder
	// differ is true if they, or those of a folder above, are not the base's.
	differ bool
}

func (c *capture) newWishes(repo *gitcopy.Repo) *wishes {
	return &wishes{
		slot: c.slot, tree: c.tree, base: c.base, repo: repo,
		judge:  ignore.Judge{Repo: repo, Scratch: c.slot.path(scratchName)},
		edited: map[*ignore.Folder]editedRules{},
	}
}

// forced reports whether a path in the repository, or one below it, was added with "git add -f" in this or an earlier turn.
func (w *wishes) forced(name string) (bool, error) {
	if w.index == nil {
		if err := w.read(); err != nil {
			return false, err
		}
	}
	if tracks(w.index, name) {
		return true, nil
	}
	full := fsys.Join(w.repo.Path, name)
	return slices.ContainsFunc(w.admitted, func(file string) bool { return file == full || strings.HasPrefix(file, full+"/") }), nil
}

func (w *wishes) read() (err error) {
	w.index = &gitindex.Index{}
	if used := w.repo.OpenUsed(w.slot.Tree); used != nil {
		w.index = used.Index()
		used.Close()
	}
	w.admitted, err = w.slot.admitted()
	return err
}

// tracks reports whether the index has the path, or one below it.
func tracks(index *gitindex.Index, name string) bool {
	all := index.All()
	return all.Find(name, -1) >= 0 || !all.Below(name).Empty()
}

// unignored reports whether the patch's own rules let through a name that the base's rules for its folder ignore.
func (w *wishes) unignored(ctx context.Context, folder *ignore.Folder, question ignore.Question) (bool, error) {
	rules := w.rulesNow(folder)
	if !rules.differ {
		return false, nil
	}
	answers, err := w.judge.Ignored(ctx, rules.folder, []ignore.Question{question})
	if err != nil {
		return false, err
	}
	return !answers[0], nil
}

func (w *wishes) rulesNow(before *ignore.Folder) editedRules {
	if before == nil {
		return editedRules{}
	}
	if known, ok := w.edited[before]; ok {
		return known
	}
	above := w.rulesNow(before.Up)
	file := path.Join(w.repo.Path, before.Path, ignore.File)
	content, err := w.tree.ReadAll(file)
	rules := string(content)
	if err != nil {
		// A file of rules that was never copied, as in a sparse checkout, has not been deleted.
		if n, exact := w.base.Top.Nearest(file); !exact || n.Role != manifest.Source {
			rules = before.Rules
		}
	}
	now := editedRules{
		folder: &ignore.Folder{Up: above.folder, Path: before.Path, Rules: rules},
		differ: above.differ || rules != before.Rules,
	}
	w.edited[before] = now
	return now
}

// admitted returns the files that belong in this run's patch even if a rule ignores them.
// The list is on disk, because Reset rebuilds the index that first named them, and a crash must not forget them.
func (s *Slot) admitted() ([]string, error) {
	data, err := os.ReadFile(s.path(admittedName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read which ignored files belong in the patch: %w", err)
	}
	return strings.Split(string(data), "\x00"), nil
}

// admit adds files to that list.
func (s *Slot) admit(files []string) error {
	if len(files) == 0 {
		return nil
	}
	list, err := os.OpenFile(s.path(admittedName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return fmt.Errorf("note which ignored files belong in the patch: %w", err)
	}
	_, err = list.WriteString(strings.Join(files, "\x00") + "\x00")
	return errors.Join(err, list.Close())
}

// Inherit completes a patch that was applied to the tree right after Mirror, so that Capture finds all of it again:
// its new files count even where they are ignored, and its submodules move. The warnings name those that could not.
func (s *Slot) Inherit(ctx context.Context, p *patch.Patch) (warnings []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var added []string
	for _, c := range p.Changes {
		if c.New != nil {
			added = append(added, c.Path)
		}
	}
	return patch.MovePins(ctx, s.Tree, p.Pins), s.admit(added)
}
