// Package dirs removes, measures, resolves and compares folders.
package dirs

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Remove is os.RemoveAll for a tree that may hold read-only folders, as Go's module cache does.
// It never changes a file's mode, because the file may be a hard link.
func Remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	// Whatever cannot be unlocked shows in the second attempt's error.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// Size returns the bytes on disk of all that can be read under dir.
func Size(dir string) int64 {
	var size int64
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				size += info.Sys().(*syscall.Stat_t).Blocks * 512
			}
		}
		return nil
	})
	return size
}

// Real resolves the links in as much of an absolute path as exists.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	path = filepath.Clean(path)
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Real(parent), filepath.Base(path))
	}
	return path
}

// Within reports whether path is dir or lies beneath it. Both are clean and absolute; an empty dir holds nothing.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && dir != "" && (rest == "" || rest[0] == '/' || dir == "/")
}
