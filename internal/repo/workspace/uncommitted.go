package workspace

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/gitcopy"
	"github.com/locum/locum/internal/repo/workspace/manifest"
)

// Uncommitted stores in dir how the base differs from Snapshot.Head, for patch.BranchOptions.
// It does not look at the tree, and leaves out the files of submodules and nested repositories.
func (s *Slot) Uncommitted(ctx context.Context, dir string) (*patch.Patch, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p, err := s.uncommitted(ctx, dir)
	return p, s.explain("collect the uncommitted work", err)
}

// blob is one version of a file.
type blob struct {
	oid  string
	mode patch.Mode
}

func (s *Slot) uncommitted(ctx context.Context, dir string) (*patch.Patch, error) {
	base, err := s.load()
	if err != nil {
		return nil, err
	}
	repo := base.Top.Folder.Repo
	head, _, err := committed(ctx, repo, repo.Head)
	if err := cmp.Or(err, repo.LoadIndex()); err != nil {
		return nil, err
	}
	b, err := patch.NewBuilder(dir)
	if err != nil {
		return nil, err
	}
	var blobs gitcopy.Blobs
	defer blobs.Close()
	var changes []patch.Change
	for path, pair := range differences(&base.Top, head) {
		var images [2]*patch.Image
		for i, version := range pair {
			if version.oid == "" {
				continue
			}
			if images[i], err = storeBlob(ctx, b, &blobs, repo, version.oid, version.mode); err != nil {
				return nil, err
			}
		}
		changes = append(changes, patch.Change{Path: path, Old: images[0], New: images[1]})
	}
	return b.Finish(ctx, changes)
}

// committed returns the files of a commit, and the commits of its submodules in hex, by path. An empty commit has neither.
func committed(ctx context.Context, repo *gitcopy.Repo, commit string) (files map[string]blob, submodules map[string]string, err error) {
	files = map[string]blob{}
	submodules = map[string]string{}
	if commit == "" {
		return files, submodules, nil
	}
	out, err := repo.Git("ls-tree", "-r", "-z", commit).Output(ctx)
	if err != nil {
		return nil, nil, err
	}
	for line := range strings.SplitSeq(string(out), "\x00") {
		fields, path, _ := strings.Cut(line, "\t")
		if _, pinned, isSubmodule := strings.Cut(fields, " commit "); isSubmodule {
			submodules[path] = pinned
		}
		octal, digits, isBlob := strings.Cut(fields, " blob ")
		if !isBlob {
			continue
		}
		mode, modeErr := strconv.ParseUint(octal, 8, 32)
		oid, err := hex.DecodeString(digits)
		if modeErr != nil || err != nil {
			return nil, nil, fmt.Errorf("git ls-tree printed %q, not a mode, a type and an object", fields)
		}
		files[path] = blob{string(oid), patch.Mode(mode)}
	}
	return files, submodules, nil
}

// differences returns the committed and the base version of each path where they differ, in the repository at top.
// It uses head up.
func differences(top *manifest.Node, head map[string]blob) map[string][2]blob {
	repo := top.Folder.Repo
	pairs := map[string][2]blob{}
	top.Walk("", func(path string, n *manifest.Node) bool {
		if n.Role != manifest.Source || n.Folder != nil {
			return n.Role == manifest.Source && (path == "" || n.Folder.Repo == nil)
		}
		old, now := head[path], blob{n.OID, modeOf(n.Kind, n.Perm)}
		delete(head, path)
		if e := entryOf(repo, n); e != nil {
			same := n.Vouched || e.Hidden() // a hidden change is often a local password
			if same || repo.IgnoreMode && n.Kind == fsys.File && patch.Mode(e.Mode()) != patch.Symlink {
				now.mode = patch.Mode(e.Mode())
			}
			if e.Hidden() || same && old.oid == e.OID && old.mode == now.mode {
				now.oid = e.OID
			}
		}
		if old != now {
			pairs[path] = [2]blob{old, now}
		}
		return false
	})
	for path, old := range head {
		n, exact := top.Nearest(path)
		unreadable := n.Role == manifest.Omitted && n.Verdict != manifest.Ignored &&
			(exact && n.Kind == fsys.File || !exact && n.Kind == fsys.Folder)
		if !unreadable && !repo.Index.LeftOut(path) {
			pairs[path] = [2]blob{old, {}}
		}
	}
	return pairs
}
