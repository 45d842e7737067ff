package agywrap

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// runsFolder holds a project's bundles.
const runsFolder = ".claude/agy/runs"

var errReused = errors.New("a bundle with this run id exists already: choose another --run-id")

// folder is an open directory that files are written to whole. It keeps its first error, and the hash of each file.
type folder struct {
	root   *os.Root
	hashes map[string]string
	err    error
}

// claim makes a new bundle in the project at root.
func claim(root, id string) (*folder, error) {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	for name := range strings.SplitSeq(runsFolder, "/") {
		if dir, err = descend(dir, name, 0o755); err != nil {
			return nil, err
		}
	}
	if err := dir.Mkdir(id, 0o700); err != nil {
		dir.Close()
		if errors.Is(err, fs.ErrExist) {
			return nil, errReused
		}
		return nil, err
	}
	if dir, err = descend(dir, id, 0o700); err != nil {
		return nil, err
	}
	// This comes first, so that git and other runs' snapshots never see the rest.
	return &folder{root: dir, hashes: map[string]string{}, err: dir.WriteFile(".gitignore", []byte("*\n"), 0o600)}, nil
}

// descend closes parent and opens the real folder name in it, which it makes if need be.
func descend(parent *os.Root, name string, mode fs.FileMode) (*os.Root, error) {
	defer parent.Close()
	if err := parent.Mkdir(name, mode); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("in %s: %w", parent.Name(), err)
	}
	if info, err := parent.Lstat(name); err != nil || !info.IsDir() {
		return nil, cmp.Or(err, fmt.Errorf("%s is a symlink or a file: make it a real folder", filepath.Join(parent.Name(), name)))
	}
	return parent.OpenRoot(name)
}

func (f *folder) json(name string, value any) { f.write(name, string(encode(value))) }

func (f *folder) write(name, content string) {
	f.err = cmp.Or(f.err, f.put(name, strings.NewReader(content)))
}

// copy writes an empty file if there is no source.
func (f *folder) copy(name, source string) {
	file, err := os.Open(source)
	if errors.Is(err, fs.ErrNotExist) {
		f.write(name, "")
		return
	}
	if err == nil {
		err = errors.Join(f.put(name, file), file.Close())
	}
	f.err = cmp.Or(f.err, err)
}

// copyTree copies the folder name from another bundle, if that has it.
func (f *folder) copyTree(name, bundle string) {
	err := fs.WalkDir(os.DirFS(bundle), name, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			f.copy(name, filepath.Join(bundle, name))
		}
		return err
	})
	if !errors.Is(err, fs.ErrNotExist) {
		f.err = cmp.Or(f.err, err)
	}
}

// put does not sync: the store has the run, and a patch can have thousands of images.
func (f *folder) put(name string, content io.Reader) error {
	if err := f.root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	temp := fmt.Sprintf("%s.%d.tmp", name, os.Getpid())
	file, err := f.root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	sum := sha256.New()
	_, err = io.Copy(io.MultiWriter(file, sum), content)
	if err = errors.Join(err, file.Close()); err == nil {
		err = f.root.Rename(temp, name)
	}
	if err != nil {
		_ = f.root.Remove(temp) // err says what went wrong
		return err
	}
	f.hashes[name] = hex.EncodeToString(sum.Sum(nil))
	return nil
}

func hashOf(content string) string {
	sum := sha256.Sum256([]byte(content))
	return hex.EncodeToString(sum[:])
}
