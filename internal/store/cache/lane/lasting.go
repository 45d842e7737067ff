package lane

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"

	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/util/filelock"
)

// errDamaged means that the lasting caches lack a file that their index names.
var errDamaged = errors.New("the lasting caches are damaged")

// lasting is the folder of what base passes built. It holds an index, and one blob for each file in it.
// A blob never changes and the index is replaced whole, so a kill leaves the caches as some base pass left them.
type lasting string

// index describes the caches as one base pass left them.
type index struct {
	// Lane is where that pass ran, and SeenAt the path at which it saw the caches.
	Lane   int
	SeenAt string
	Top    []entry
}

// entry is a file, a link or a folder.
type entry struct {
	Name string
	Kind fsys.Kind
	// Blob, Size, Perm and Time describe a file. Time is its mtime, in nanoseconds since 1970.
	Blob blob
	Size int64
	Perm uint16
	Time int64
	// Target is where a link leads.
	Target string
	// Entries are a folder's content, sorted by name.
	Entries []entry
}

// blob is the random, non-zero name of one version of one file.
type blob uint64

func (b blob) String() string { return strconv.FormatUint(uint64(b), 16) }

func (k lasting) indexPath() string { return filepath.Join(string(k), "index") }

func (k lasting) blobs() string { return filepath.Join(string(k), "blobs") }

func (k lasting) lockPath() string { return string(k) + ".lock" }

func (k lasting) lockShared(ctx context.Context) (*flock.Flock, error) {
	return filelock.Shared(ctx, k.lockPath())
}

// load returns the index. One that is missing or cannot be read describes empty caches.
func (k lasting) load() index {
	data, err := os.ReadFile(k.indexPath())
	if err != nil {
		return index{}
	}
	var contents index
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&contents) != nil {
		return index{}
	}
	return contents
}

func (k lasting) save(contents index) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(contents); err != nil {
		return err
	}
	return replaceFile(k.indexPath(), data.Bytes())
}

// storedBlobs lists the blobs on disk.
func (k lasting) storedBlobs() (map[blob]bool, error) {
	dir, err := fsys.Open(k.blobs())
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Names()
	stored := make(map[blob]bool, len(names))
	for _, name := range names {
		if number, err := strconv.ParseUint(name, 16, 64); err == nil {
			stored[blob(number)] = true
		}
	}
	return stored, err
}

// forget empties the caches. A blob that is still there could be trusted by a later Keep, so those go too.
func (k lasting) forget() error {
	if err := os.RemoveAll(k.indexPath()); err != nil {
		return err
	}
	stored, err := k.storedBlobs()
	k.remove(stored)
	return err
}

// remove deletes blobs. One that stays is tried again by the next Keep.
func (k lasting) remove(blobs map[blob]bool) {
	for name := range blobs {
		_ = os.Remove(filepath.Join(k.blobs(), name.String()))
	}
}

// replaceFile writes a file whole or not at all. The caller holds a lock that keeps out other writers.
func replaceFile(path string, data []byte) error {
	draft := path + ".new"
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
