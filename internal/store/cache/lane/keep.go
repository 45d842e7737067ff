package lane

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"time"

	"github.com/gofrs/flock"

	"github.com/locum/locum/internal/repo/workspace/fsys"
)

// Keep makes what is in the lane the lasting caches. It replaces them whole, since a mixture of two builds' files
// need not be a sound cache. Every process that could write in the lane must have ended.
func (l *Lane) Keep() error {
	writing := flock.New(l.lasting.lockPath())
	if err := writing.Lock(); err != nil {
		return fmt.Errorf("wait for the lasting caches: %w", err)
	}
	defer writing.Close()
	stored, err := l.lasting.storedBlobs()
	if err != nil {
		return fmt.Errorf("list the lasting caches: %w", err)
	}
	k := keeping{stored: stored, set: l.set}
	contents := index{Lane: l.number, SeenAt: l.seenAt()}
	if err := l.walk(context.Background(), &contents.Top, k.entries); err != nil {
		return fmt.Errorf("fill the lasting caches: %w", err)
	}
	if err := l.lasting.save(contents); err != nil {
		return fmt.Errorf("record the lasting caches: %w", err)
	}
	dropNamed(stored, contents.Top)
	l.lasting.remove(stored)
	return nil
}

// dropNamed takes out of blobs all that the entries name.
func dropNamed(blobs map[blob]bool, entries []entry) {
	for i := range entries {
		delete(blobs, entries[i].Blob)
		dropNamed(blobs, entries[i].Entries)
	}
}

// keeping is one call of Keep.
type keeping struct {
	// stored are the blobs that were there when it began.
	stored map[blob]bool
	set    Set
}

// entries lists what is directly in a folder, stores the files that are new, and returns the subfolders.
func (k keeping) entries(t *transfer, dir fsys.Dir, f folder) (below []folder, err error) {
	names, err := dir.Names()
	if err != nil {
		return nil, err
	}
	entries := make([]entry, 0, len(names))
	for _, name := range names {
		e, err := k.describe(t, dir, f.path, name)
		if errors.Is(err, fs.ErrPermission) || e.Kind == fsys.Special {
			continue // No later pass could have used it either.
		}
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	*f.entries = entries
	for i, e := range entries {
		if e.Kind != fsys.Folder {
			continue
		}
		if path := fsys.Join(f.path, e.Name); k.set.Lasts(path) {
			below = append(below, folder{path: path, entries: &entries[i].Entries})
		}
	}
	return below, nil
}

func (k keeping) describe(t *transfer, dir fsys.Dir, dirPath, name string) (entry, error) {
	var st fsys.Stat
	err := dir.Stat(name, &st)
	if err != nil {
		return entry{}, err
	}
	e := entry{Name: name, Kind: st.Kind()}
	switch e.Kind {
	case fsys.Folder:
		err = restoreFolder(dir, name, &st)
	case fsys.Link:
		e.Target, err = dir.Readlink(name)
	case fsys.File:
		e.Size = st.Size
		e.Perm = st.Perm()
		e.Time = st.Mtim.Nano()
		if _, inherited := t.before[st.Stamp()]; !inherited {
			e.Time = k.set.KeptTime(fsys.Join(dirPath, name), time.Unix(0, e.Time)).UnixNano()
		}
		e.Blob, err = k.store(t, dir, name, &st)
	default:
		e.Kind = fsys.Special
	}
	return e, err
}

// store returns the blob that holds a file's content, and makes one if there is none.
func (k keeping) store(t *transfer, dir fsys.Dir, name string, st *fsys.Stat) (blob, error) {
	if known := t.before[st.Stamp()]; k.stored[known] {
		t.note(st, known)
		return known, nil
	}
	source, err := dir.Read(name)
	if err != nil {
		return 0, err
	}
	defer source.Close()
	fresh := blob(rand.Uint64() | 1)
	t.note(st, fresh)
	return fresh, t.copy(source, t.blobs, fresh.String(), 0o600)
}
