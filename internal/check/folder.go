package check

import (
	"fmt"
	"io"
	"iter"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/check/ci"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/util/text"
)

// maxRead bounds each manifest, script or test file that is read.
const maxRead = 4 << 20

// folder is one folder of a tree, on a machine with certain programs.
type folder struct {
	root string
	dir  string // relative to root
	// original is the user's own folder, of which the tree is a copy. It is empty if that is not known.
	original string
	// lookPath returns "" for a program that is not installed.
	lookPath func(program string) string
	// ci holds what the tree's CI runs, and packages the folders that have a package.json. Only detection fills them in.
	ci       []ci.Command
	packages []string
}

func lookPath(program string) string {
	found, err := exec.LookPath(program)
	if err != nil {
		return ""
	}
	return found
}

func (f folder) installed(program string) bool { return f.lookPath(program) != "" }

func (f folder) in(dir string) folder {
	f.dir = f.name(dir)
	return f
}

// upwards yields f and each folder above it, up to the root.
func (f folder) upwards() iter.Seq[folder] {
	return func(yield func(folder) bool) {
		for at := f; yield(at) && at.dir != "."; {
			at.dir = path.Dir(at.dir)
		}
	}
}

// above returns the nearest folder above f that has one of the files. Without one, it returns f.
func (f folder) above(files ...string) (folder, bool) {
	for outer := range f.upwards() {
		if outer.dir != f.dir && outer.first(files...) != "" {
			return outer, true
		}
	}
	return f, false
}

// from is the path of f from a folder above it.
func (f folder) from(outer folder) string { return strings.TrimPrefix(f.dir, outer.dir+"/") }

// name is the path of one of f's files, relative to the root.
func (f folder) name(file string) string { return path.Join(f.dir, file) }

// shown is name for a message.
func (f folder) shown(file string) string { return text.Name(f.name(file)) }

// has reports whether file is a regular file in the tree, or a link to one.
func (f folder) has(file string) bool {
	info, err := os.Stat(filepath.Join(f.root, f.name(file)))
	return err == nil && info.Mode().IsRegular() && filepath.IsLocal(f.name(file))
}

// userHas reports whether the user's own folder has a file, which the tree lacks if it is ignored.
func (f folder) userHas(file string) bool {
	f.root = f.original
	return f.original != "" && f.has(file)
}

func (f folder) hasFolder(dir string) bool {
	info, err := os.Stat(filepath.Join(f.root, f.name(dir)))
	return err == nil && info.IsDir() && filepath.IsLocal(f.name(dir))
}

// withEnding returns the names in f that have one of the endings.
func (f folder) withEnding(endings ...string) []string {
	return f.list(func(name string) bool { return slices.Contains(endings, path.Ext(name)) })
}

// first returns the first of the files that f has, or "".
func (f folder) first(files ...string) string {
	for _, file := range files {
		if f.has(file) {
			return file
		}
	}
	return ""
}

// list returns the names in f that match.
func (f folder) list(match func(name string) bool) []string {
	entries, _ := os.ReadDir(filepath.Join(f.root, f.dir))
	var names []string
	for _, e := range entries {
		if match(e.Name()) && f.has(e.Name()) {
			names = append(names, e.Name())
		}
	}
	return names
}

// read returns a file's text with plain line ends, or "" when f has no such file.
func (f folder) read(file string) (string, error) {
	if !f.has(file) {
		return "", nil
	}
	content, err := readText(os.Open(filepath.Join(f.root, f.name(file))))
	if err != nil {
		return "", fmt.Errorf("%s: %w", f.shown(file), err)
	}
	return content, nil
}

// peek is read for a file that only adds detail.
func (f folder) peek(file string) string {
	content, _ := f.read(file)
	return content
}

func readText(r io.ReadCloser, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer r.Close()
	content, err := text.Read(r, maxRead)
	return strings.ReplaceAll(content, "\r\n", "\n"), err
}

// versions returns the text of a file before and after a change.
func versions(p *patch.Patch, c patch.Change) (before, after string, err error) {
	if before, err = readText(p.Open(c.Old)); err == nil {
		after, err = readText(p.Open(c.New))
	}
	return before, after, err
}

// alters reports whether a change alters the part of a file that part picks. What cannot be read counts as altered.
func alters(p *patch.Patch, c patch.Change, part func(content string) string) bool {
	if part == nil {
		return true
	}
	before, after, err := versions(p, c)
	return err != nil || part(before) != part(after)
}
