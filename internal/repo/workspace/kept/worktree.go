package kept

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/gitcopy"
	"github.com/locum/locum/internal/util/text"
)

const submoduleMode = "160000"

// addWorktree notes a linked worktree's HEAD, with its uncommitted files as one more commit.
func (h *history) addWorktree(ctx context.Context, name string) error {
	tip := h.used.Head("worktrees/"+name+"/HEAD", h.refs)
	if tip == "" {
		return nil
	}
	// Whatever becomes of its files, its commits are kept.
	defer func() { h.add(record.KeptWorktree, name, sparePrefix+name, tip) }()
	folder, err := h.locateWorktree(name)
	if err != nil || folder == "" {
		return err
	}
	commit, err := h.commitFiles(ctx, folder, tip)
	if err != nil {
		return err
	}
	tip = commit
	return nil
}

// locateWorktree returns a worktree's real folder, or nothing if the delegate deleted it.
// The delegate wrote down the path, so a folder outside the tree counts only if it points back at this workspace.
func (h *history) locateWorktree(name string) (string, error) {
	rescued := rescuedFolder(h.workspace, name)
	if h.fork.Path == "" && gitcopy.IsRealFolder(rescued) {
		return rescued, nil
	}
	folder := h.worktrees[name]
	for _, top := range []string{h.workspace.Tree, h.workspace.Root} {
		if inside, ok := strings.CutPrefix(folder, top+"/"); ok {
			folder = filepath.Join(h.workspace.Tree, inside)
			if !gitcopy.IsRealFolder(folder) {
				return "", nil
			}
			return folder, nil
		}
	}
	if gitcopy.IsRealFolder(folder) && GitDirOf(folder) == filepath.Join(h.used.Dir, "worktrees", name) {
		return folder, nil
	}
	return "", fmt.Errorf("%s was outside the workspace and is gone, so only what was committed there is left", text.Name(folder))
}

// Rescue moves the worktrees that the delegate made in its temporary folder, whose real path is temp, to the scratch folder.
func Rescue(w Workspace, temp string) error {
	if err := os.RemoveAll(rescuedFolder(w, "")); err != nil {
		return fmt.Errorf("clear an earlier turn's worktrees: %w", err)
	}
	used := new(gitcopy.Repo).OpenUsed(w.Tree)
	if used == nil {
		return nil
	}
	defer used.Close()
	var failures error
	for name, folder := range used.Worktrees() {
		inside, found := strings.CutPrefix(folder, temp+"/")
		if !found {
			inside, found = strings.CutPrefix(folder, "/tmp/")
		}
		folder = filepath.Join(temp, inside)
		if !found || !gitcopy.IsRealFolder(folder) || GitDirOf(folder) == "" {
			continue
		}
		if err := move(folder, rescuedFolder(w, name)); err != nil {
			failures = errors.Join(failures, fmt.Errorf("could not keep the files of worktree %s: %w", text.Name(name), err))
		}
	}
	return failures
}

func rescuedFolder(w Workspace, name string) string {
	return filepath.Join(w.Scratch, "worktrees", name)
}

// move renames a folder, or copies it to another disk. Half a copy would look like deleted files, so none is left.
func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if os.Rename(from, to) == nil {
		return nil
	}
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		return errors.Join(err, os.RemoveAll(to))
	}
	return nil
}

// GitDirOf returns the path in the .git file of a folder, or nothing if it has no such file.
func GitDirOf(folder string) string {
	dir, err := fsys.Open(folder)
	if err != nil {
		return ""
	}
	defer dir.Close()
	file, err := dir.Read(".git")
	if err != nil {
		return ""
	}
	defer file.Close()
	content := make([]byte, 4096)
	size, _ := file.Read(content)
	return strings.TrimPrefix(strings.TrimSpace(string(content[:size])), "gitdir: ")
}

// commitFiles returns a commit of the folder's files on top of head, or head if they are the same.
// It does without "git add", which would start git in any submodule there, under that submodule's own settings.
func (h *history) commitFiles(ctx context.Context, folder, head string) (string, error) {
	index := filepath.Join(h.dir, "index")
	defer os.Remove(index)
	run := func(input string, args ...string) (string, error) {
		command := h.fork.Git(append([]string{"--work-tree=" + folder}, args...)...)
		command.Dir = folder
		command.Env = slices.Concat(command.Env, gitcopy.Identity())
		command.Stdin = strings.NewReader(input)
		out, err := command.Output(ctx)
		return strings.TrimSuffix(string(out), "\n"), err
	}
	if _, err := run("", "read-tree", head); err != nil {
		return "", err
	}
	before, err := run("", "write-tree")
	if err != nil {
		return "", err
	}
	tracked, err := run("", "ls-files", "-z", "--stage")
	if err != nil {
		return "", err
	}
	untracked, err := run("", "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return "", err
	}
	paths := h.pathsToCommit(folder, tracked, untracked)
	if _, err := run(paths, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return "", err
	}
	after, err := run("", "write-tree")
	if err != nil || after == before {
		return head, err
	}
	return run("", "commit-tree", "-p", head, "-m", "Uncommitted work in a worktree", after)
}

// pathsToCommit joins two of git's listings, without the repositories and the tools' output in them.
func (h *history) pathsToCommit(folder, tracked, untracked string) string {
	var paths strings.Builder
	for entry := range strings.SplitSeq(tracked, "\x00") {
		_, name, found := strings.Cut(entry, "\t")
		if found && !strings.HasPrefix(entry, submoduleMode) {
			paths.WriteString(name + "\x00")
		}
	}
	for name := range strings.SplitSeq(untracked, "\x00") {
		if name != "" && !strings.HasSuffix(name, "/") && h.workspace.IsAuthored(folder, name) {
			paths.WriteString(name + "\x00")
		}
	}
	return paths.String()
}
