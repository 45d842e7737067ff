package gitcopy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/locum/locum/internal/repo/workspace/fsys"
)

// Borrow brings the copy's objects up to date with the user's, by hard link where it can, so that they outlive
// a rebase and a git gc. It returns the bytes of the packs that are not shared with another folder.
func (r *Repo) Borrow(ctx context.Context) (size int64, err error) {
	var alternates strings.Builder
	if !r.Real() {
		alternates.WriteString(filepath.Join(r.dir, historyName) + "\n")
	}
	folders, store := r.objectFolders(), filepath.Join(r.dir, "borrowed")
	for _, name := range list(store) {
		if i, _ := strconv.Atoi(name); i >= len(folders) {
			if err := os.RemoveAll(filepath.Join(store, name)); err != nil {
				return 0, err
			}
		}
	}
	for i, from := range folders {
		b := borrower{from: from, to: filepath.Join(store, strconv.Itoa(i))}
		if err := b.all(ctx); err != nil {
			return 0, fmt.Errorf("borrow git objects: %w", err)
		}
		size += b.unshared()
		alternates.WriteString(b.to + "\n")
	}
	return size, writeFiles(r.dir, map[string]string{"objects/info/alternates": alternates.String()})
}

// objectFolders returns the repository's object folder and those it borrows from itself.
func (r *Repo) objectFolders() []string {
	if !r.Real() {
		return nil
	}
	folders := []string{resolve(r.from.Common, "objects")}
	for i := 0; i < len(folders); i++ {
		for line := range strings.SplitSeq(readText(filepath.Join(folders[i], "info", "alternates")), "\n") {
			if unquoted, err := strconv.Unquote(line); err == nil {
				line = unquoted
			}
			path := resolve(folders[i], line)
			if _, err := os.Stat(path); err == nil && !strings.HasPrefix(line, "#") && !slices.Contains(folders, path) {
				folders = append(folders, path)
			}
		}
	}
	return folders
}

// borrower mirrors one object folder. Objects never change, so equal names mean equal files.
type borrower struct {
	from, to string
	cloner   fsys.Cloner
}

// errMoved means that git gc is moving objects about.
var errMoved = errors.New("the repository is being repacked: try again when `git gc` has finished")

func (b *borrower) all(ctx context.Context) (err error) {
	for range 5 {
		if err = b.pass(ctx); !errors.Is(err, errMoved) {
			break
		}
	}
	return err
}

// pass updates the subfolders whose stamps are not in the record that the last pass left.
func (b *borrower) pass(ctx context.Context) error {
	start := time.Now()
	from, err := fsys.Open(b.from)
	if err != nil {
		return err
	}
	defer from.Close()
	if err := os.MkdirAll(b.to, 0o755); err != nil {
		return err
	}
	// "pack" sorts after the loose folders, which is the way objects move.
	names := slices.Compact(slices.Sorted(slices.Values(append(list(b.from), list(b.to)...))))
	record := filepath.Join(b.to, "stamps")
	before, clock := readText(record), from.Clock()
	known := map[string]fsys.Stamp{}
	for line := range strings.Lines(before) {
		name, digits, _ := strings.Cut(strings.TrimSpace(line), " ")
		stamp, _ := strconv.ParseUint(digits, 16, 64)
		known[name] = fsys.Stamp(stamp)
	}
	var after strings.Builder
	for _, name := range names {
		if len(name) != 2 && name != "pack" {
			continue
		}
		var s fsys.Stat
		if err := errors.Join(context.Cause(ctx), from.Stat(name, &s)); err != nil {
			return err
		}
		if s.Kind() != fsys.Folder || !clock.Unchanged(&s, known[name]) {
			if err := b.folder(name); err != nil {
				return err
			}
		}
		after.WriteString(name + " " + strconv.FormatUint(uint64(s.StampBefore(start)), 16) + "\n")
	}
	return writeFiles(b.to, map[string]string{"stamps": after.String()})
}

// list returns a folder's names in order; none if it cannot be read.
func list(dir string) []string {
	entries, _ := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

func (b *borrower) folder(name string) error {
	from, to := filepath.Join(b.from, name), filepath.Join(b.to, name)
	entries, err := os.ReadDir(from)
	if fsys.Gone(err) {
		return os.RemoveAll(to)
	}
	if err := errors.Join(err, os.MkdirAll(to, 0o755)); err != nil {
		return err
	}
	extra := map[string]bool{}
	for _, file := range list(to) {
		extra[file] = true
	}
	for _, entry := range entries {
		file := entry.Name()
		if extra[file] || !holdsObjects(name, file) {
			delete(extra, file)
		} else if err := b.file(filepath.Join(from, file), to, file); errors.Is(err, fs.ErrNotExist) {
			return errMoved
		} else if err != nil {
			return err
		}
	}
	for file := range extra {
		if err := os.Remove(filepath.Join(to, file)); err != nil {
			return err
		}
	}
	return nil
}

func holdsObjects(folder, file string) bool {
	if strings.HasPrefix(file, "tmp_") || strings.HasPrefix(file, ".") {
		return false
	}
	return folder != "pack" || slices.Contains([]string{".pack", ".idx", ".rev", ".promisor"}, filepath.Ext(file))
}

// file links one file, or copies it when the two folders are on different disks or it is another user's.
func (b *borrower) file(path, toPath, name string) error {
	if err := os.Link(path, filepath.Join(toPath, name)); err == nil || errors.Is(err, fs.ErrNotExist) {
		return err
	}
	to, err := fsys.Open(toPath)
	if err != nil {
		return err
	}
	defer to.Close()
	src, err := to.Read(path)
	if err != nil {
		return err
	}
	defer src.Close()
	const partial = "tmp_copy"
	if err := to.Remove(partial); err != nil {
		return err
	}
	if !b.cloner.Clone(src, to, partial, 0o444) {
		if err := to.Write(partial, 0o444, src); err != nil {
			return err
		}
	}
	return os.Rename(to.Path(partial), to.Path(name))
}

func (b *borrower) unshared() (size int64) {
	packs, err := fsys.Open(filepath.Join(b.to, "pack"))
	if err != nil {
		return 0
	}
	defer packs.Close()
	names, _ := packs.Names()
	for _, name := range names {
		var s fsys.Stat
		if packs.Stat(name, &s) == nil && s.Nlink == 1 {
			size += s.Size
		}
	}
	return size
}
