package store

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/dirs"
)

// hashes is the content of hashes.json.
type hashes struct {
	Schema string `json:"schema"`
	// Files maps each path in the bundle to its SHA-256.
	Files map[string]string `json:"files"`
}

// Seal writes a run's last result, with the hashes of everything in its bundle. The run then survives a power cut.
func (s Store) Seal(r record.Result) error {
	data, err := Encode(r)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(s.Bundle(r.ID), record.AnswerFile), []byte(r.Answer), 0o600); err != nil {
		return err
	}
	files, err := hashTree(s.Bundle(r.ID))
	if err != nil {
		return err
	}
	files[record.ResultFile] = sum(data)
	listing, err := EncodeHashes(files)
	if err != nil {
		return err
	}
	// Until the result is replaced the run counts as unfinished, so this needs no rename of its own.
	if err := os.WriteFile(filepath.Join(s.Bundle(r.ID), record.HashesFile), listing, 0o600); err != nil {
		return err
	}
	// Everything else reaches the disk first, so that a power cut cannot leave a result without its patch.
	if err := s.flushRun(r); err != nil {
		return err
	}
	if err := s.write(r.ID, record.ResultFile, data); err != nil {
		return err
	}
	s.addSize(dirs.Size(s.Bundle(r.ID)))
	return syncFolder(s.Bundle(r.ID))
}

// syncFolder makes a rename into dir last, through the drive's own cache.
func syncFolder(dir string) error {
	err := syncFile(dir)
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		// Some file systems cannot flush a folder.
		return nil
	}
	return err
}

func syncFile(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// EncodeHashes returns the hashes.json of a bundle whose files have these hashes.
func EncodeHashes(files map[string]string) ([]byte, error) {
	return encode(hashes{Schema: "locum.hashes.v1", Files: files})
}

// Digest is one hash that stands for the whole bundle in dir.
func Digest(dir string) (string, error) { return hashFile(filepath.Join(dir, record.HashesFile), nil) }

// Verify compares the bundle in dir with its hashes. It returns how many files they cover, and names each that differs.
func Verify(dir string) (covered int, problems []string, err error) {
	var h hashes
	if err := decode(filepath.Join(dir, record.HashesFile), &h); err != nil {
		return 0, nil, err
	}
	found, err := hashTree(dir)
	if err != nil {
		return 0, nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(h.Files)) {
		switch got, ok := found[name]; {
		case !ok:
			problems = append(problems, name+" is missing")
		case got != h.Files[name] && (name != record.ResultFile || got == notAFile || !onlyMarked(dir, h.Files[name])):
			problems = append(problems, name+" was changed")
		}
		delete(found, name)
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		problems = append(problems, name+" was added")
	}
	return len(h.Files), problems, nil
}

// notAFile stands for the hash of a link, a pipe or a device.
const notAFile = "not a file"

func hashTree(dir string) (map[string]string, error) {
	files := map[string]string{}
	var regular []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		// A .gitignore is no evidence, and tools that upload a folder often drop it.
		case err != nil || entry.IsDir() || name == record.HashesFile || name == ".gitignore":
		case entry.Type().IsRegular():
			regular = append(regular, name)
		default:
			files[name] = notAFile
		}
		return err
	})
	sums, workers := make([]string, len(regular)), runtime.GOMAXPROCS(0)
	var group errgroup.Group
	for first := range min(workers, len(regular)) {
		group.Go(func() (err error) {
			buffer := make([]byte, 32<<10)
			for i := first; i < len(regular) && err == nil; i += workers {
				sums[i], err = hashFile(filepath.Join(dir, regular[i]), buffer)
			}
			return err
		})
	}
	err = cmp.Or(group.Wait(), err)
	for i, name := range regular {
		files[name] = sums[i]
	}
	return files, err
}

func hashFile(path string, buffer []byte) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := sha256.New()
	// A bare file would copy itself, through a new buffer each time.
	_, err = io.CopyBuffer(h, struct{ io.Reader }{f}, buffer)
	return hex.EncodeToString(h.Sum(nil)), err
}

func sum(data []byte) string {
	h := sha256.Sum256(data)
	return hex.EncodeToString(h[:])
}
