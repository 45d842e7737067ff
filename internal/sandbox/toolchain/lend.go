package toolchain

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A user's cache within these bounds is lent whole. From a larger one, only what the lockfiles name is lent.
const (
	maxEntries = 10_000
	maxCopied  = 64 << 20
)

// A loan fills a folder of the box's cache with links to the files in one of the user's.
// The tool finds its downloads there, and adds new ones beside the links.
type loan struct {
	// from is the user's folder, and to is relative to the box's cache.
	from, to string
	// all are globs for everything worth lending.
	all string
	// copied are the prefixes of files that the tool changes in place, and units those of folders that it never
	// changes, which are linked whole. A * stands for every name.
	copied, units string
	// wanted returns globs for what one of the project's files called lockfile needs.
	lockfile string
	wanted   func(from string, lock []byte) []string
}

// lend makes the loan, unless neither side has changed since the last time.
func (s *setup) lend(l loan) {
	var locks [][]byte
	for _, name := range s.files[l.lockfile] {
		locks = append(locks, s.read(name))
	}
	if !filepath.IsAbs(l.from) {
		return
	}
	stampName := path.Join(l.to, ".locum-lent")
	old, _ := s.cache.Readlink(stampName)
	if old == "" && !exists(l.from) {
		return
	}
	s.Reads = append(s.Reads, l.from)
	stamp := l.stamp(locks)
	if old == stamp {
		return
	}

	names, whole := l.list(strings.Fields(l.all), maxEntries, maxCopied)
	if !whole {
		var globs []string
		for _, lock := range locks {
			globs = append(globs, l.wanted(l.from, lock)...)
		}
		names, _ = l.list(globs, math.MaxInt, math.MaxInt64)
	}
	s.dropDeadLinks(l)
	for _, name := range names {
		_ = s.borrow(l, name)
	}
	s.link(stamp, stampName)
}

// stamp digests the lockfiles, and the times of the upper folders of the user's cache, which a download changes.
func (l loan) stamp(locks [][]byte) string {
	sum := sha256.New()
	for _, lock := range locks {
		sum.Write(lock)
	}
	dirs := []string{l.from}
	for i := 0; i < len(dirs); i++ {
		if info, err := os.Stat(dirs[i]); err == nil {
			fmt.Fprintln(sum, dirs[i], info.ModTime().UnixNano())
		}
		if strings.Count(dirs[i][len(l.from):], "/") < 3 {
			dirs = append(dirs, fewFolders(dirs[i])...)
		}
	}
	return fmt.Sprintf("%.12x", sum.Sum(nil))
}

// fewFolders returns the folders among the first entries of dir, so that a huge one costs no more than a small one.
func fewFolders(dir string) []string {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	const few = 16
	entries, _ := f.ReadDir(few)
	if len(entries) == few {
		return nil
	}
	var dirs []string
	for _, e := range entries {
		if e.IsDir() {
			dirs = append(dirs, dir+"/"+e.Name())
		}
	}
	return dirs
}

// list returns the files and units that the globs reach, and whether they are all within the bounds.
func (l loan) list(globs []string, entries int, bytes int64) (names []string, whole bool) {
	visit := func(name string, d fs.DirEntry, err error) error {
		if entries--; entries < 0 || bytes < 0 {
			return fs.SkipAll
		}
		if err != nil || strings.HasSuffix(name, ".lock") {
			return nil //nolint:nilerr // What cannot be read is not lent.
		}
		if d.IsDir() && !hasPrefix(name, l.units) {
			return nil
		}
		names = append(names, name)
		if d.IsDir() {
			return fs.SkipDir
		}
		if hasPrefix(name, l.copied) {
			if info, err := d.Info(); err == nil {
				bytes -= info.Size()
			}
		}
		return nil
	}
	for _, match := range matches(l.from, globs...) {
		_ = fs.WalkDir(os.DirFS(l.from), match, visit)
	}
	return names, entries >= 0 && bytes >= 0
}

// borrow links or copies one entry, unless the box has its own. A copy is renewed when the user's is newer.
func (s *setup) borrow(l loan, name string) error {
	source, target := filepath.Join(l.from, name), path.Join(l.to, name)
	copied := hasPrefix(name, l.copied)
	if have, err := s.cache.Lstat(target); err == nil {
		if theirs, err := os.Stat(source); !copied || err != nil || !theirs.ModTime().After(have.ModTime()) {
			return err
		}
	}
	if err := s.cache.MkdirAll(path.Dir(target), 0o700); err != nil {
		return err
	}
	if !copied {
		return s.cache.Symlink(source, target)
	}
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	return replace(s.cache, target, in)
}

// dropDeadLinks removes the links to what the user has since cleaned away, which a tool could not write over.
func (s *setup) dropDeadLinks(l loan) {
	_ = filepath.WalkDir(filepath.Join(s.Cache, l.to), func(full string, d fs.DirEntry, _ error) error {
		if d != nil && d.Type() == fs.ModeSymlink && !exists(full) {
			_ = s.cache.Remove(full[len(s.Cache)+1:])
		}
		return nil
	})
}

// replace writes a file by renaming, so that no reader sees half of it and no link is followed.
func replace(root *os.Root, name string, content io.Reader) error {
	draft := name + "." + rand.Text()
	out, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	if err = errors.Join(err, out.Close()); err != nil {
		return errors.Join(err, root.Remove(draft))
	}
	return root.Rename(draft, name)
}

func hasPrefix(name, prefixes string) bool {
	return slices.ContainsFunc(strings.Fields(prefixes), func(prefix string) bool {
		return prefix == "*" || strings.HasPrefix(name, prefix)
	})
}

// matches returns what the globs match in dir, relative to it.
func matches(dir string, globs ...string) []string {
	var names []string
	for _, glob := range globs {
		found, _ := fs.Glob(os.DirFS(dir), glob)
		names = append(names, found...)
	}
	return names
}
