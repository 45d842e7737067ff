package patch

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"syscall"

	"github.com/locum/locum/internal/util/spread"
	"github.com/locum/locum/internal/util/text"
)

// Everything here reads its progress from the tree, so it can start again after a kill at any point.

var errChanged = errors.New("it changed while the patch was being applied")

// forward puts every step in place. One that only replaces a file depends on no other, so those go side by side, after the rest.
func (t *transaction) forward() error {
	swap := func(i int) error {
		if err := t.swap(i); err != nil {
			return fmt.Errorf("%s: %w", text.Name(string(t.Steps[i].Path)), cause(err))
		}
		return nil
	}
	var replacements []int
	for i, s := range t.Steps {
		if s.Before.isFile() && s.After.isFile() {
			replacements = append(replacements, i)
		} else if err := swap(i); err != nil {
			return err
		}
	}
	if err := spread.Each(len(replacements), func(n int) error { return swap(replacements[n]) }); err != nil {
		return err
	}
	return t.enter(written)
}

// swapped reports whether step i has been made, whatever the user did with the result since.
func (t *transaction) swapped(i int) bool {
	s := t.Steps[i]
	if s.After != nil && t.Root.has(t.staged(i)) {
		return false
	}
	if s.Before == nil {
		return t.Root.has(string(s.Path))
	}
	return t.Root.has(t.backup(i))
}

func (t *transaction) swap(i int) error {
	if t.swapped(i) {
		return nil
	}
	s, name := t.Steps[i], string(t.Steps[i].Path)
	now, err := t.Root.look(name)
	switch {
	case err != nil:
		return err
	case now.equal(s.After) && !now.equal(s.Before) && !t.Root.has(t.staged(i)):
		return nil // It was made, and the user has cleaned the backup away.
	case now == nil && t.Root.has(t.backup(i)): // It was cut short between its two renames.
	case !now.equal(s.Before):
		return errChanged
	case now != nil:
		if err := t.keepBackup(i); err != nil {
			return err
		}
	}
	if s.After == nil {
		return nil
	}
	return t.move(t.staged(i), name)
}

// keepBackup gives what step i replaces the backup's name. Where it can, it leaves it under its own name too, so that the file is never missing.
func (t *transaction) keepBackup(i int) error {
	s, name := t.Steps[i], string(t.Steps[i].Path)
	if err := t.remove(t.backup(i)); err != nil {
		return err
	}
	if s.Before.isFolder() {
		if files, _, err := t.Root.contents(name); err != nil || len(files) > 0 {
			return errors.Join(err, errChanged)
		}
	}
	if s.Before.isFile() && s.After != nil && t.change(func() error { return os.Link(t.Root.path(name), t.Root.path(t.backup(i))) }) == nil {
		return nil
	}
	return t.move(name, t.backup(i))
}

// move renames, making the real folders that to needs.
func (t *transaction) move(from, to string) error {
	if !t.Root.has(from) {
		return errChanged
	}
	for {
		stop, blocked, err := t.Root.reach(to)
		if blocked {
			return errors.Join(err, errChanged)
		}
		if stop == "" {
			return t.change(func() error { return os.Rename(t.Root.path(from), t.Root.path(to)) })
		}
		if err := t.change(func() error { return os.Mkdir(t.Root.path(stop), 0o777) }); err != nil {
			return err
		}
	}
}

// abort puts the tree back and ends the transaction. It returns the files that it left as the user has edited them.
func (t *transaction) abort() (kept []string, err error) {
	if t.stage == writing {
		for i, s := range slices.Backward(t.Steps) {
			undone, err := t.undo(i)
			if err != nil {
				return nil, fmt.Errorf("put back %s: %w", text.Name(string(s.Path)), cause(err))
			}
			if !undone {
				kept = append(kept, string(s.Path))
			}
		}
		if err := t.enter(untouched); err != nil {
			return nil, err
		}
	}
	if t.Receipt != "" {
		if err := os.RemoveAll(string(t.Receipt)); err != nil {
			return nil, fmt.Errorf("remove the receipt: %w", err)
		}
	}
	slices.Sort(kept)
	return kept, t.tidy()
}

// undo takes step i back, unless that would overwrite an edit.
func (t *transaction) undo(i int) (undone bool, err error) {
	s, name := t.Steps[i], string(t.Steps[i].Path)
	now, err := t.Root.look(name)
	if err != nil {
		return false, err
	}
	ours := now != nil && s.After != nil && now.Hash == s.After.Hash && !t.Root.has(t.staged(i))
	if s.Before == nil {
		if ours {
			err = t.remove(name)
		}
		t.prune(name)
		return ours || !t.swapped(i), err
	}
	if !t.Root.has(t.backup(i)) {
		return !ours || now.Hash == s.Before.Hash, nil
	}
	if ours && s.Before.isFolder() { // A folder cannot be renamed over a file.
		if err := t.remove(name); err != nil {
			return false, err
		}
	}
	if _, blocked, _ := t.Root.reach(name); !blocked && (ours || now == nil) {
		return true, t.move(t.backup(i), name)
	}
	if now.equal(s.Before) || !t.swapped(i) || s.Before.isFolder() {
		return !t.swapped(i) || now.equal(s.Before), nil
	}
	aside := fmt.Sprintf("%.200s.locum-before-%s-%d", path.Base(name), t.Token[:min(4, len(t.Token))], i)
	return false, t.move(t.backup(i), path.Join(string(s.Anchor), aside))
}

// tidy removes the temporary files, the folders that a finished apply has emptied, and the journal.
func (t *transaction) tidy() error {
	err := spread.Each(len(t.Steps), func(i int) error { return errors.Join(t.remove(t.backup(i)), t.remove(t.staged(i))) })
	if err != nil {
		return err
	}
	for _, s := range t.Steps {
		if s.After == nil {
			t.prune(string(s.Path))
		}
	}
	if t.stage == written {
		t.restoreFolders()
	}
	return t.end()
}

// remove deletes a file, or a folder that holds only folders.
func (t *transaction) remove(name string) error {
	if !t.Root.has(name) {
		return nil
	}
	files, folders, err := t.Root.contents(name)
	if len(folders) == 0 {
		folders = files
	}
	for _, one := range slices.Backward(folders) {
		err = errors.Join(err, t.change(func() error { return os.Remove(t.Root.path(one)) }))
	}
	return err
}

// prune removes the empty folders above name: once the apply is written any of them, until then only those that it made.
// Like git, it spares the working directory.
func (t *transaction) prune(name string) {
	for _, dir := range slices.Backward(parents(name)) {
		if _, made := slices.BinarySearch(t.Folders, rawString(dir)); !made && t.stage != written {
			return
		}
		if t.stage == written && t.wasThere(dir) {
			return
		}
		info, _ := t.Root.lstat(dir)
		if info == nil {
			continue
		}
		if here, err := os.Stat("."); err == nil && os.SameFile(here, info) && t.stage == written {
			return
		}
		if t.change(func() error { return syscall.Rmdir(t.Root.path(dir)) }) != nil {
			return
		}
	}
}
