package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/usage"
)

// ErrNoRun is wrapped by errors about an id that names no run, or several.
var ErrNoRun = usage.Errorf("no such run")

// Result reads a run's result as it was last written. The run may have died since.
func (s Store) Result(id string) (record.Result, error) {
	var r record.Result
	err := decode(filepath.Join(s.Bundle(id), record.ResultFile), &r)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return r, fmt.Errorf("%w: %s", ErrNoRun, id)
	case errors.Is(err, errDamaged):
		return r, fmt.Errorf("%w (\"locum discard %s\" removes the run)", err, id)
	case err == nil && r.Schema != record.Schema:
		return r, fmt.Errorf("run %s has the format %q: use the locum that made it", id, r.Schema)
	case err != nil:
		return r, err
	}
	return s.upgradeResult(r), nil
}

// Request reads what a run was asked.
func (s Store) Request(id string) (record.Request, error) {
	var r record.Request
	err := decode(filepath.Join(s.Bundle(id), record.RequestFile), &r)
	return upgradeRequest(r), err
}

// Save replaces a live run's result.
func (s Store) Save(r record.Result) error {
	data, err := Encode(r)
	if err != nil {
		return err
	}
	return s.write(r.ID, record.ResultFile, data)
}

// Encode returns a result as result.json holds it.
func Encode(r record.Result) ([]byte, error) { return encode(r.Whole()) }

func (s Store) write(id, name string, data []byte) error {
	return renameio.WriteFile(filepath.Join(s.Bundle(id), name), data, 0o600, renameio.WithTempDir(filepath.Join(s.Dir, "live")))
}

// Find returns the id of the one run that starts with prefix.
func (s Store) Find(prefix string) (string, error) {
	prefix = strings.ToLower(prefix)
	if len(prefix) == idLength && !strings.ContainsAny(prefix, "./") {
		if _, err := os.Stat(s.Bundle(prefix)); err == nil {
			return prefix, nil
		}
	}
	ids, err := s.All()
	if err != nil {
		return "", err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return prefix == "" || !strings.HasPrefix(id, prefix) })
	switch len(ids) {
	case 0:
		return "", fmt.Errorf("%w: %q (\"locum list\" shows the ids)", ErrNoRun, prefix)
	case 1:
		return ids[0], nil
	}
	slices.Sort(ids)
	return "", fmt.Errorf("%w: %q could be %s; type more of the id", ErrNoRun, prefix, text.List(ids, 5))
}

// All returns the id of every run, hidden ones too, in no order.
func (s Store) All() ([]string, error) { return names(filepath.Join(s.Dir, "runs")) }

// Recent returns the ids of a project's runs, or with "" of every project's, newest first.
// An id may name a run that is about to appear or has just gone.
func (s Store) Recent(root string) ([]string, error) {
	keys := []string{Key(root)}
	var err error
	if root == "" {
		if keys, err = names(filepath.Join(s.Dir, "projects")); err != nil {
			return nil, err
		}
	}
	var entries []string
	for _, key := range keys {
		some, err := names(filepath.Join(s.Dir, "projects", key, "runs"))
		if err != nil {
			return nil, err
		}
		entries = append(entries, some...)
	}
	slices.Sort(entries)
	slices.Reverse(entries)
	for i, entry := range entries {
		_, entries[i], _ = strings.Cut(entry, "-")
	}
	return entries, nil
}

func (s Store) indexEntry(r record.Result) string {
	return filepath.Join(s.Project(r.Project), "runs", fmt.Sprintf("%020d-%s", r.Started.UnixNano(), r.ID))
}

// Remove deletes a finished run, and its thread's state if it was the last of its thread.
func (s Store) Remove(r record.Result) error {
	// The rename makes the run vanish whole; Forget finishes a removal that is cut short.
	gone := s.live(r.ID, "gone")
	if err := os.Rename(s.Bundle(r.ID), gone); err != nil {
		return err
	}
	s.addSize(-dirs.Size(gone))
	err := errors.Join(dirs.Remove(gone), removeFile(s.indexEntry(r)), s.forgetExport(r), s.freeName(r))
	if r.Thread != "" {
		err = errors.Join(err, s.leaveThread(r.Thread, r.ID))
	}
	return err
}
