package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/usage"
)

// highestNumber bounds the search for a free numbered name. Past it, the run's id takes the number's place.
const highestNumber = 99

// errNameTaken is wrapped by the error about a chosen name that another run has.
var errNameTaken = usage.Errorf("the name is taken")

// nameLink is the symlink that holds the id of the run with that name. Making one fails if it exists, so names are unique.
func (s Store) nameLink(root, name string) string {
	return filepath.Join(s.Project(root), "names", name)
}

// Named returns the id of the run with that name in the project at root, or "" if there is none.
func (s Store) Named(root, name string) string {
	if strings.Contains(name, "/") {
		return ""
	}
	// Whatever is not a link names no run.
	id, _ := os.Readlink(s.nameLink(root, strings.ToLower(name)))
	return id
}

// giveName gives r the chosen name, or without one a free name that suits it. The caller holds r's lock.
func (s Store) giveName(r *record.Result, chosen string) error {
	if err := os.MkdirAll(s.nameLink(r.Project, ""), 0o700); err != nil {
		return err
	}
	candidates := []string{chosen}
	if chosen == "" {
		candidates = s.possibleNames(*r)
	}
	for _, name := range candidates {
		err := os.Symlink(r.ID, s.nameLink(r.Project, name))
		if errors.Is(err, fs.ErrExist) && name == chosen && s.isGone(s.Named(r.Project, name)) {
			err = errors.Join(removeFile(s.nameLink(r.Project, name)), os.Symlink(r.ID, s.nameLink(r.Project, name)))
		}
		if err == nil {
			r.Name = name
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return fmt.Errorf("%w: choose another than %q, or free it with \"locum discard %[2]s\"", errNameTaken, chosen)
}

// possibleNames returns the names that r could have, the best first. A later turn is named after the turn before it.
func (s Store) possibleNames(r record.Result) []string {
	names := record.SuggestNames(r.Title)
	stem := names[0] + "-"
	if r.Continues != "" {
		if earlier, err := s.Result(r.Continues); err == nil && earlier.Name != "" {
			conversation, _, _ := strings.Cut(earlier.Name, record.TurnMark)
			stem = conversation + record.TurnMark
			names = nil
		}
	}
	for n := 2; n <= highestNumber; n++ {
		names = append(names, stem+strconv.Itoa(n))
	}
	return append(names, stem+r.ID)
}

// isGone reports whether a run neither exists nor is about to, as when a crash has left its name behind.
func (s Store) isGone(id string) bool {
	if alive, err := s.Alive(id); alive || err != nil {
		return false
	}
	_, err := os.Stat(s.Bundle(id))
	return errors.Is(err, fs.ErrNotExist)
}

// freeName lets another run have r's name.
func (s Store) freeName(r record.Result) error {
	if r.Name == "" || s.Named(r.Project, r.Name) != r.ID {
		return nil
	}
	return removeFile(s.nameLink(r.Project, r.Name))
}
