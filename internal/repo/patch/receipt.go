package patch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/locum/locum/internal/util/text"
)

const (
	receiptName    = "receipt.json"
	receiptVersion = 1
)

// Receipt records what one apply really replaced and wrote. That differs from its patch where the apply merged,
// or found a file that already had the result.
type Receipt struct {
	// Patch leads from the tree before the apply to the tree after it. It has no diff text.
	Patch  *Patch
	stored storedReceipt
}

type storedReceipt struct {
	Version int           `json:"version"`
	Files   []receiptFile `json:"files"`
	// Folders are sorted by path.
	Folders []earlierFolder `json:"folders"`
}

type receiptFile struct {
	Path   rawString `json:"path"`
	Before *Image    `json:"before"`
	After  *Image    `json:"after"`
	// Attributes are those of a file that the apply removed, or whose mode it changed.
	Attributes *attributes `json:"attributes,omitempty"`
}

// earlierFolder is a folder that was there before an apply, and that the apply or its undo could remove.
type earlierFolder struct {
	Path       rawString  `json:"path"`
	Attributes attributes `json:"attributes"`
	// Displaced is true if the apply put a file in the place of this folder, or of one above it.
	Displaced bool `json:"displaced,omitempty"`
}

// LoadReceipt opens the receipt in dir. Without one, the error is fs.ErrNotExist.
func LoadReceipt(dir string) (*Receipt, error) {
	data, err := os.ReadFile(filepath.Join(dir, receiptName))
	if err != nil {
		return nil, err
	}
	r := &Receipt{Patch: &Patch{Dir: dir}}
	if err := json.Unmarshal(data, &r.stored); err != nil {
		return nil, fmt.Errorf("the receipt in %s is damaged: %w", dir, err)
	}
	if r.stored.Version != receiptVersion {
		return nil, fmt.Errorf("the receipt in %s has format %d: undo the apply with the locum that made it", dir, r.stored.Version)
	}
	for _, folder := range r.stored.Folders {
		if name := string(folder.Path); !isRelative(name) || inGitDir(name) {
			return nil, fmt.Errorf("the receipt in %s is damaged: %q is not a path inside the project", dir, name)
		}
	}
	for _, f := range r.stored.Files {
		r.Patch.Changes = append(r.Patch.Changes, Change{Path: string(f.Path), Old: f.Before, New: f.After})
	}
	return r, nil
}

// Undo takes the apply back, in the way that Patch.Apply lands one: three-way, and all or nothing.
// What the apply removed comes back with its owner, permissions and extended attributes.
func (r *Receipt) Undo(ctx context.Context, root string, o ApplyOptions) (Applied, error) {
	o.earlierFolders = r.stored.Folders
	o.earlierFiles = map[rawString]*attributes{}
	for _, f := range r.stored.Files {
		o.earlierFiles[f.Path] = f.Attributes
	}
	return r.Patch.Reversed().Apply(ctx, root, o)
}

// writeReceipt records the planned steps of p, while the tree is still as it was.
func (t *transaction) writeReceipt(p *Patch) error {
	b, err := NewBuilder(string(t.Receipt))
	if err != nil {
		return err
	}
	stored := storedReceipt{Version: receiptVersion}
	for _, s := range t.Steps {
		file, err := t.recordStep(b, p, s)
		if err != nil {
			return fmt.Errorf("%s: %w", text.Name(string(s.Path)), cause(err))
		}
		stored.Files = append(stored.Files, file)
	}
	slices.SortFunc(stored.Files, func(a, b receiptFile) int { return strings.Compare(string(a.Path), string(b.Path)) })
	stored.Folders, err = t.foldersAtStake()
	if err != nil {
		return err
	}
	data, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(b.dir, receiptName), data, 0o600)
}

func (t *transaction) recordStep(b *Builder, p *Patch, s step) (receiptFile, error) {
	name := string(s.Path)
	file := receiptFile{Path: s.Path, Before: s.Before, After: s.After}
	if s.Before.isFolder() {
		file.Before = nil
	}
	if s.Before.isFile() && (s.After == nil || s.After.Mode != s.Before.Mode) {
		earlier, err := readAttributes(t.Root.path(name))
		if err != nil {
			return file, err
		}
		file.Attributes = &earlier
	}
	err := b.share(p, file.Before, func() (io.ReadCloser, error) { return t.Root.open(name) })
	if err != nil {
		return file, err
	}
	return file, b.share(p, file.After, s.content)
}

// share gives the builder an image. One that p holds is linked, which costs no room. Any other is read from open.
func (b *Builder) share(p *Patch, img *Image, open func() (io.ReadCloser, error)) error {
	if img == nil {
		return nil
	}
	err := os.Link(p.imageFile(img), filepath.Join(b.dir, imagesName, img.Hash))
	if err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	// The file is in p after all if it is only the link that failed, as it does between two file systems.
	content, err := p.Open(img)
	if err != nil {
		content, err = open()
	}
	if err != nil {
		return err
	}
	defer content.Close()
	stored, err := b.Store(img.Mode, content)
	if err != nil {
		return err
	}
	if !stored.equal(img) {
		return errChanged
	}
	return nil
}

// foldersAtStake returns the folders above each file that comes or goes, and those that a file displaces.
func (t *transaction) foldersAtStake() ([]earlierFolder, error) {
	displaced := map[string]bool{}
	names := map[string]bool{}
	for _, s := range t.Steps {
		if s.Before.isFolder() {
			_, inside, err := t.Root.contents(string(s.Path))
			if err != nil {
				return nil, err
			}
			for _, dir := range inside {
				displaced[dir] = true
				names[dir] = true
			}
		}
		if s.Before == nil || s.Before.isFolder() || s.After == nil {
			for _, dir := range parents(string(s.Path)) {
				names[dir] = true
			}
		}
	}

	var folders []earlierFolder
	for _, dir := range slices.Sorted(maps.Keys(names)) {
		if info, _ := t.Root.lstat(dir); info == nil || !info.IsDir() {
			continue
		}
		earlier, err := readAttributes(t.Root.path(dir))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", text.Name(dir), cause(err))
		}
		folders = append(folders, earlierFolder{Path: rawString(dir), Attributes: earlier, Displaced: displaced[dir]})
	}
	return folders, nil
}

// wasThere reports whether an undo is to leave the folder, even if it is empty.
func (t *transaction) wasThere(dir string) bool {
	_, found := slices.BinarySearchFunc(t.Restore, dir, func(f earlierFolder, dir string) int { return strings.Compare(string(f.Path), dir) })
	return found
}

// restoreFolders ends an undo. It makes the displaced folders that hold no file, and gives all that came back their attributes.
// A failure is passed over: every file is in place, and no retry would fare better.
func (t *transaction) restoreFolders() {
	for _, folder := range t.Restore {
		name := string(folder.Path)
		if stop, _, _ := t.Root.reach(name); folder.Displaced && stop == "" {
			_ = t.change(func() error { return os.Mkdir(t.Root.path(name), 0o700) })
		}
	}
	for _, folder := range slices.Backward(t.Restore) {
		_, made := slices.BinarySearch(t.Folders, folder.Path)
		if (made || folder.Displaced) && t.Root.has(string(folder.Path)) {
			_ = t.change(func() error { return folder.giveAttributes(t.Root) })
		}
	}
}

func (f earlierFolder) giveAttributes(root liveTree) error {
	dir, err := os.OpenFile(root.path(string(f.Path)), os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer dir.Close()
	return f.Attributes.giveTo(dir)
}
