package patch

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"github.com/locum/locum/internal/util/text"
)

// What a tree can hold and a patch cannot.
const (
	folder  Mode = 0o040000
	special Mode = 0o010000 // a pipe, socket or device
)

func (img *Image) isFolder() bool { return img != nil && img.Mode == folder }

func (img *Image) isFile() bool { return img != nil && (img.Mode == Regular || img.Mode == Executable) }

// liveTree is the real path of a tree that someone may be editing. No symlink inside it is followed.
type liveTree struct {
	Dir rawString `json:"dir"`
}

func openTree(root string) (liveTree, error) {
	dir, err := filepath.Abs(root)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return liveTree{Dir: rawString(dir)}, err
}

func (t liveTree) path(name string) string { return filepath.Join(string(t.Dir), name) }

// reach returns the first of name's parents that is not a real folder, and whether something else is there.
// It returns "" when all of them are.
func (t liveTree) reach(name string) (stop string, blocked bool, err error) {
	for _, dir := range parents(name) {
		info, err := os.Lstat(t.path(dir))
		if errors.Is(err, fs.ErrNotExist) {
			return dir, false, nil
		}
		if err != nil || !info.IsDir() {
			return dir, true, err
		}
	}
	return "", false, nil
}

// lstat returns nil for a name that does not exist, or lies beyond a symlink.
func (t liveTree) lstat(name string) (fs.FileInfo, error) {
	if stop, _, err := t.reach(name); stop != "" {
		return nil, err
	}
	info, err := os.Lstat(t.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return info, err
}

// has reports whether name exists. In doubt it does, so that the next use of it fails aloud.
func (t liveTree) has(name string) bool {
	info, err := t.lstat(name)
	return info != nil || err != nil
}

// look returns what is at name now, nil for nothing.
func (t liveTree) look(name string) (*Image, error) {
	info, err := t.lstat(name)
	if info == nil {
		return nil, err
	}
	img, sum := &Image{Mode: Regular}, sha256.New()
	switch mode := info.Mode(); {
	case mode.IsDir():
		return &Image{Mode: folder}, nil
	case mode&fs.ModeSymlink != 0:
		target, err := os.Readlink(t.path(name))
		sum.Write([]byte(target))
		return &Image{Mode: Symlink, Hash: hexSum(sum), Size: int64(len(target))}, err
	case !mode.IsRegular():
		return &Image{Mode: special}, nil
	case mode&0o100 != 0:
		img.Mode = Executable
	}
	file, err := t.open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	img.Size, err = copyContent(sum, file)
	img.Hash = hexSum(sum)
	return img, err
}

func (t liveTree) open(name string) (io.ReadCloser, error) {
	return os.OpenFile(t.path(name), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
}

// spelledSo reports whether name exists in exactly this spelling, which lstat cannot tell where letter case is ignored.
func (t liveTree) spelledSo(name string) bool {
	for _, part := range append(parents(name), name) {
		entries, _ := os.ReadDir(filepath.Dir(t.path(part)))
		if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == filepath.Base(part) }) {
			return false
		}
	}
	return true
}

// contents lists the files and the folders at and below name, parents first.
func (t liveTree) contents(name string) (files, folders []string, err error) {
	top := t.path(name)
	err = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if inside := name + path[len(top):]; err == nil && entry.IsDir() {
			folders = append(folders, inside)
		} else {
			files = append(files, inside)
		}
		return err
	})
	return files, folders, err
}

// landable checks that p may be written into a tree or a commit.
func (p *Patch) landable() error {
	if err := p.validate(); err != nil {
		return fmt.Errorf("the patch is damaged: %w", err)
	}
	for _, c := range p.Changes {
		if inGitDir(c.Path) {
			return fmt.Errorf("the patch changes %s, and locum never writes into a .git folder", text.Name(c.Path))
		}
	}
	return nil
}

// inGitDir reports whether some file system would take a part of name for ".git":
// HFS+ skips invisible characters, and Windows' has short names, streams and trailing dots.
func inGitDir(name string) bool {
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
	for part := range strings.FieldsFuncSeq(visible, func(r rune) bool { return r == '/' || r == '\\' }) {
		part, _, _ = strings.Cut(part, ":")
		if part = strings.TrimRight(part, ". "); part == ".git" || part == "git~1" {
			return true
		}
	}
	return false
}
