package lane

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/repo/workspace/fsys"
)

// restore makes the lane hold exactly these entries. It copies only the files whose stamps have changed.
func (l *Lane) restore(ctx context.Context, top []entry) error {
	l.copies = l.loadCopies()
	return l.walk(ctx, &top, (*transfer).restoreEntries)
}

// restoreEntries restores what is directly in a folder, and returns its subfolders.
func (t *transfer) restoreEntries(dir fsys.Dir, f folder) (below []folder, err error) {
	wanted := *f.entries
	if err := removeStrays(dir, wanted); err != nil {
		return nil, err
	}
	var st fsys.Stat
	for i := range wanted {
		e := &wanted[i]
		if err := dir.Stat(e.Name, &st); err != nil {
			return nil, err
		}
		switch e.Kind {
		case fsys.Folder:
			err = restoreFolder(dir, e.Name, &st)
			below = append(below, folder{path: fsys.Join(f.path, e.Name), entries: &e.Entries})
		case fsys.Link:
			err = restoreLink(dir, e)
		default:
			err = t.restoreFile(dir, e, &st)
		}
		if err != nil {
			return nil, err
		}
	}
	return below, nil
}

func removeStrays(dir fsys.Dir, wanted []entry) error {
	names, err := dir.Names()
	if err != nil {
		return err
	}
	for _, name := range names {
		_, found := slices.BinarySearchFunc(wanted, name, func(e entry, name string) int { return strings.Compare(e.Name, name) })
		if found {
			continue
		}
		if err := dir.Remove(name); err != nil {
			return err
		}
	}
	return nil
}

// restoreFolder makes name, whose status is st, a folder that its owner can use.
func restoreFolder(parent fsys.Dir, name string, st *fsys.Stat) error {
	const ownerAll = 0o700
	if st.Kind() == fsys.Folder {
		if st.Perm()&ownerAll == ownerAll {
			return nil
		}
		return parent.Chmod(name, folderPerm)
	}
	if err := parent.Remove(name); err != nil {
		return err
	}
	return parent.Mkdir(name)
}

func restoreLink(dir fsys.Dir, e *entry) error {
	if target, err := dir.Readlink(e.Name); err == nil && target == e.Target {
		return nil
	}
	if err := dir.Remove(e.Name); err != nil {
		return err
	}
	return dir.Symlink(e.Target, e.Name)
}

// restoreFile makes the file, whose status is st, as the entry describes it.
func (t *transfer) restoreFile(dir fsys.Dir, e *entry, st *fsys.Stat) error {
	intact := t.before[st.Stamp()] == e.Blob
	if !intact {
		if err := t.copyBlob(dir, e); err != nil {
			return err
		}
	}
	if !intact || st.Mtim.Nano() != e.Time {
		if err := dir.SetTime(e.Name, e.Time); err != nil {
			return err
		}
		if err := dir.Stat(e.Name, st); err != nil {
			return err
		}
	}
	t.note(st, e.Blob)
	return nil
}

func (t *transfer) copyBlob(dir fsys.Dir, e *entry) error {
	source, err := t.blobs.Read(e.Blob.String())
	if err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	defer source.Close()
	if source.Stat.Size != e.Size {
		return errDamaged
	}
	if err := dir.Remove(e.Name); err != nil {
		return err
	}
	return t.copy(source, dir, e.Name, e.Perm)
}
