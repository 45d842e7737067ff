package rig

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// Tree maps each path in a folder to its mode and a hash of its content.
type Tree map[string]string

// Digest describes everything in dir, .git included. Times are left out.
func Digest(t testing.TB, dir string) Tree {
	t.Helper()
	tree := Tree{}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		var content []byte
		var target string
		switch {
		case info.Mode().IsRegular():
			content, err = os.ReadFile(path)
		case info.Mode()&fs.ModeSymlink != 0:
			target, err = os.Readlink(path)
		}
		name, _ := filepath.Rel(dir, path)
		tree[name] = fmt.Sprintf("%v %x %s", info.Mode(), sha256.Sum256(content), target)
		return err
	}))
	return tree
}

// Changes returns the sorted paths that were added, removed or altered between the two trees.
func (before Tree) Changes(after Tree) []string {
	all := maps.Clone(before)
	maps.Copy(all, after)
	maps.DeleteFunc(all, func(path, _ string) bool { return before[path] == after[path] })
	return slices.Sorted(maps.Keys(all))
}

// Unchanged fails the test, naming the paths, unless dir is as it was.
func Unchanged(t testing.TB, dir string, before Tree) {
	t.Helper()
	if changes := before.Changes(Digest(t, dir)); len(changes) > 0 {
		t.Errorf("%s changed: %q", dir, changes)
	}
}

// Untouched returns a function that fails the test unless a folder of HOME is as it is now.
func (w *World) Untouched(name string) func() {
	w.T.Helper()
	dir := filepath.Join(w.Home, name)
	before := Digest(w.T, dir)
	return func() {
		w.T.Helper()
		Unchanged(w.T, dir, before)
	}
}

func writeFiles(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if strings.HasSuffix(name, "/") {
			must(t, os.MkdirAll(path, 0o755))
			continue
		}
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if strings.HasPrefix(content, "#!") {
			must(t, writeScript(path, content))
		} else {
			must(t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
}

// writeScript keeps parallel tests from forking meanwhile: a child that inherited the open file would make it
// "text file busy".
func writeScript(path, content string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(content), 0o755)
}

// openTempDir makes a new folder that every user can enter, and returns its real path.
func openTempDir(parent, prefix string) (string, error) {
	dir, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return "", err
	}
	if err := os.Chmod(dir, 0o755); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// removeTree also removes read-only folders, such as Go's module cache.
func removeTree(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
