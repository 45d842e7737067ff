package edits

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/locum/locum/internal/repo/patch"
)

// maxRead bounds the files that are looked into. A larger one is judged by its path alone.
const maxRead = 4 << 20

// side picks the tree before the patch, or after it.
type side int

const (
	base side = iota
	patched
)

// sideOf returns the side whose files say what a changed file is for.
// That is the base wherever possible, so that a patch cannot relabel a test as code.
func sideOf(c patch.Change) side {
	if c.Old == nil {
		return patched
	}
	return base
}

// tree reads the project's files on either side of the patch.
type tree struct {
	root  string
	patch *patch.Patch
	// err is the first failure to read the patch itself.
	err error

	sources        []string
	listed         bool
	productFolders map[string]bool
	usages         map[usageKey]*usage
	// testModules holds the keys of the test parts of each Rust source that has been asked about.
	testModules map[sidePath][]string
}

type sidePath struct {
	side side
	path string
}

func newTree(root string, p *patch.Patch) *tree {
	return &tree{
		root:           root,
		patch:          p,
		productFolders: map[string]bool{},
		usages:         map[usageKey]*usage{},
		testModules:    map[sidePath][]string{},
	}
}

// isReadable reports whether an image is absent, or a plain file of a size that is looked into.
func isReadable(image *patch.Image) bool {
	return image == nil || image.Mode != patch.Symlink && image.Size <= maxRead
}

// text returns an image's bytes, or "" if it is not readable.
func (t *tree) text(image *patch.Image) string {
	if image == nil || !isReadable(image) {
		return ""
	}
	content, err := t.patch.Content(image)
	if err != nil && t.err == nil {
		t.err = fmt.Errorf("read the patch: %w", err)
	}
	return string(content)
}

func imageOn(at side, c patch.Change) *patch.Image {
	if at == base {
		return c.Old
	}
	return c.New
}

// read returns a file's text on one side, or "" if it has none that can be read.
func (t *tree) read(at side, name string) string {
	if change, found := t.patch.Find(name); found {
		return t.text(imageOn(at, change))
	}
	full := filepath.Join(t.root, name)
	info, err := os.Lstat(full)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxRead {
		return ""
	}
	// A file that cannot be read gives no evidence, like one that is absent.
	content, _ := os.ReadFile(full)
	return string(content)
}

func (t *tree) has(at side, name string) bool {
	if change, found := t.patch.Find(name); found {
		return imageOn(at, change) != nil
	}
	_, err := os.Lstat(filepath.Join(t.root, name))
	return err == nil
}

// foreignFolders hold what is installed or built, and none of the project's own sources.
var foreignFolders = []string{"node_modules", "vendor", "venv", "site-packages", "target", "dist", "__pycache__"}

// sourceFiles lists the source files that either side has. The tree is walked once, when this is first called.
func (t *tree) sourceFiles(ctx context.Context) []string {
	if t.listed {
		return t.sources
	}
	t.listed = true
	// The walk passes over what it cannot read, and the caller notices a cancelled context.
	_ = fs.WalkDir(os.DirFS(t.root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case entry.IsDir() && (entry.Name()[0] == '.' || slices.Contains(foreignFolders, entry.Name())):
			return fs.SkipDir
		case entry.Type().IsRegular() && languageOf(name) != "":
			t.sources = append(t.sources, name)
		}
		return ctx.Err()
	})
	for _, change := range t.patch.Changes {
		if change.New == nil && languageOf(change.Path) != "" {
			t.sources = append(t.sources, change.Path)
		}
	}
	return t.sources
}

// withoutExtension returns a path without the last extension of its file.
func withoutExtension(name string) string { return name[:len(name)-len(path.Ext(name))] }

// stem returns a file's name without its folder and its last extension.
func stem(name string) string { return withoutExtension(path.Base(name)) }

// hasProductIn reports whether a folder of the patched tree has a source of the product directly in it.
func (t *tree) hasProductIn(folder string) bool {
	has, known := t.productFolders[folder]
	if !known {
		// A folder that is gone has no entries.
		entries, _ := os.ReadDir(filepath.Join(t.root, folder))
		has = slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
			return languageOf(entry.Name()) != "" && looksLikeProduct(entry.Name())
		})
		t.productFolders[folder] = has
	}
	return has
}
