package workspace

import (
	"context"
	"encoding/hex"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/gitcopy"
	"github.com/locum/locum/internal/repo/workspace/kept"
)

// Keep saves in dir the work that the captured patch lacks: ignored files, other branches, stashes and worktrees.
// It replaces what dir held, and kept.List reads the outcome. The warnings name what could not be kept.
func (s *Slot) Keep(ctx context.Context, captured Captured, dir string) (warnings []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	warnings, err = s.keep(ctx, captured, dir)
	return warnings, s.explain("keep the work that is not in the patch", err)
}

func (s *Slot) keep(ctx context.Context, captured Captured, dir string) ([]string, error) {
	base, err := s.load()
	if errors.Is(err, errNoBase) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	tree, err := s.openTree()
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	saver, err := kept.NewSaver(dir)
	if err != nil {
		return nil, err
	}
	workspace := kept.Workspace{
		Tree: s.Tree, Root: base.Root, Scratch: s.path(scratchName), IsAuthored: isAuthoredIn,
		Holds: func(repo *gitcopy.Repo, name, blob string) bool {
			return holdsBlob(tree, s.relocation(base), repo, name, blob)
		},
	}
	// Commits come first, since unknown build output among the ignored files could use up all the room.
	for _, repo := range base.Top.Repos() {
		if err := saver.History(ctx, workspace, repo); err != nil {
			return nil, err
		}
	}
	for _, name := range captured.hidden {
		if err := keepAuthored(tree, name, saver); err != nil {
			return nil, err
		}
	}
	return saver.Finish()
}

// keepAuthored saves the delegate's own files at and below an ignored path. What cannot be read is passed over.
func keepAuthored(tree fsys.Dir, top string, saver *kept.Saver) error {
	start := tree.Path(top)
	return filepath.WalkDir(start, func(full string, entry fs.DirEntry, err error) error {
		name := top + strings.TrimPrefix(full, start)
		switch {
		case err != nil:
			return nil //nolint:nilerr // One unreadable folder must not cost the rest.
		case entry.IsDir() && (isGit(entry.Name()) || isToolFolder(tree, name) || isMachineMade(tree, name)):
			return fs.SkipDir
		case !entry.Type().IsRegular() || isGit(entry.Name()) || !isAuthored(tree, name):
			return nil
		}
		file, err := tree.Read(name)
		if err != nil {
			return nil //nolint:nilerr // As above.
		}
		defer file.Close()
		return saver.File(name, fs.FileMode(modeOf(fsys.File, file.Stat.Perm())).Perm(), file)
	})
}

// isMachineMade reports whether a new folder is a cache, an installation or a linked worktree, whatever the rules say of it.
func isMachineMade(tree fsys.Dir, name string) bool {
	if isLitter(path.Dir(name), path.Base(name)) || isInstalled(tree, name) || isTaggedCache(tree, name) {
		return true
	}
	return strings.Contains(kept.GitDirOf(tree.Path(name)), "/worktrees/")
}

func isAuthoredIn(worktree, name string) bool {
	dir, err := fsys.Open(worktree)
	if err != nil {
		return false
	}
	defer dir.Close()
	return isAuthored(dir, name)
}

// holdsBlob reports whether the file at a path in repo is the blob with that hex name, or is absent for the zero name.
func holdsBlob(tree fsys.Dir, moved relocation, repo *gitcopy.Repo, name, blob string) bool {
	name = fsys.Join(repo.Path, name)
	deleted := strings.Trim(blob, "0") == ""
	if !filepath.IsLocal(name) || !gitcopy.IsRealFolder(tree.Path(path.Dir(name))) {
		return deleted
	}
	var st fsys.Stat
	if err := tree.Stat(name, &st); err != nil {
		return false
	}
	if st.Kind() == fsys.Missing {
		return deleted
	}
	oid, err := moved.hash(repo, tree, name, st.Kind())
	return err == nil && hex.EncodeToString([]byte(oid)) == blob
}

// Rescue takes the delegate's worktrees out of its temporary folder, so that Keep still finds their files.
func (s *Slot) Rescue(temp string) error {
	return kept.Rescue(kept.Workspace{Tree: s.Tree, Scratch: s.path(scratchName)}, temp)
}

// Restore puts back the work that Keep saved in dir. It must follow Mirror or Reset, with no process in between.
func (s *Slot) Restore(ctx context.Context, dir string) (kept.Restored, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	const step = "put back the work that is not in the patch"
	base, err := s.load()
	if err != nil {
		return kept.Restored{}, s.explain(step, err)
	}
	restored, err := kept.Restore(ctx, dir, s.Tree, base.Top.Repos())
	return restored, s.explain(step, err)
}
