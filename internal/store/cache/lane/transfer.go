package lane

import (
	"context"
	"maps"
	"path/filepath"
	"sync"

	"github.com/locum/locum/internal/repo/workspace/fsys"
)

// folderPerm is the mode of every folder in a lane.
const folderPerm = 0o755

// transfer is what copying into a lane and out of it have in common. Several goroutines use it at once.
type transfer struct {
	lane, blobs fsys.Dir
	cloner      fsys.Cloner
	// before describes the lane's files when the transfer began, and after those that it has dealt with.
	before copies
	mu     sync.Mutex
	after  copies
}

// folder is a folder of the lane, with the place where the index lists its content.
type folder struct {
	path    string
	entries *[]entry
}

// walk calls visit for the lane's top folder and for each folder that visit returns. Then it records the lane's files.
func (l *Lane) walk(ctx context.Context, top *[]entry, visit func(*transfer, fsys.Dir, folder) ([]folder, error)) error {
	root, err := fsys.Open(l.set.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	t := &transfer{before: l.copies, after: make(copies, len(l.copies))}
	t.lane, err = openFolder(root, l.Dir)
	if err != nil {
		return err
	}
	defer t.lane.Close()
	t.blobs, err = fsys.Open(l.lasting.blobs())
	if err != nil {
		return err
	}
	defer t.blobs.Close()

	err = fsys.Spread(ctx, fsys.Workers(), []folder{{entries: top}}, func(f folder) ([]folder, error) {
		dir, err := t.lane.Sub(f.path)
		if err != nil {
			return nil, err
		}
		defer dir.Close()
		return visit(t, dir, f)
	})
	if err != nil || maps.Equal(t.before, t.after) {
		return err
	}
	l.copies = t.after
	return l.saveCopies()
}

// openFolder opens the folder at path, which is in parent, after making it one that can be used.
func openFolder(parent fsys.Dir, path string) (fsys.Dir, error) {
	var st fsys.Stat
	if err := parent.Stat(filepath.Base(path), &st); err != nil {
		return fsys.Dir{}, err
	}
	if err := restoreFolder(parent, filepath.Base(path), &st); err != nil {
		return fsys.Dir{}, err
	}
	return fsys.Open(path)
}

// note records that the lane's file with this status is a copy of the blob.
func (t *transfer) note(st *fsys.Stat, name blob) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.after[st.Stamp()] = name
}

// copy makes a new file with the content of source, and shares its blocks where the file system can.
func (t *transfer) copy(source *fsys.Reader, to fsys.Dir, name string, perm uint16) error {
	if t.cloner.Clone(source, to, name, perm) {
		return nil
	}
	return to.Write(name, perm, source)
}
