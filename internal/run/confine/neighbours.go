package confine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"github.com/locum/locum/internal/sandbox/egress"
	"github.com/locum/locum/internal/sandbox/egress/registry"
	"github.com/locum/locum/internal/store/cache"
	"github.com/locum/locum/internal/util/hosts"
	"github.com/locum/locum/internal/util/text"
)

// neighbourNote is the file that names a neighbour which the project's processes could read. One of them may have copied
// it into a cache for a later one to send, so the note lies among the caches and lasts as long. No process can reach it.
func (s Site) neighbourNote() string {
	return filepath.Join(cache.Cache{Dir: s.Paths.Cache}.Project(s.Project.Root).Caches(), "neighbour")
}

// noteNeighbour records that a neighbour is about to be opened, if one is.
func (s Site) noteNeighbour(path string) error {
	if path == "" || s.notedNeighbour() != "" {
		return nil
	}
	note := s.neighbourNote()
	if err := os.MkdirAll(filepath.Dir(note), 0o700); err != nil {
		return fmt.Errorf("make the folder for the project's caches: %w", err)
	}
	if err := renameio.Symlink(path, note); err != nil {
		return fmt.Errorf("note the project's neighbour: %w", err)
	}
	return nil
}

func (s Site) notedNeighbour() string {
	path, _ := os.Readlink(s.neighbourNote()) // Most projects have no note.
	return path
}

// lockedHosts returns the hosts that the project's lockfiles name. A project that chooses what it reads outside itself
// gets none, or a stranger's could send a neighbour's code away.
func (s Site) lockedHosts() []egress.Rule {
	if s.notedNeighbour() != "" {
		return nil
	}
	return registry.Locked(s.Project.Root)
}

// ExplainRefusal says why set-up was refused those of the hosts that the project's lockfiles name.
func (s Site) ExplainRefusal(denied []string) []string {
	neighbour := s.notedNeighbour()
	if len(denied) == 0 || neighbour == "" {
		return nil
	}
	locked := registry.Locked(s.Project.Root)
	var warnings []string
	for _, name := range denied {
		host, err := hosts.Parse(name)
		if err == nil && slices.ContainsFunc(locked, func(rule egress.Rule) bool { return host.Covers(rule.Host) }) {
			warnings = append(warnings, fmt.Sprintf("the project's files name both %s and %s, so it could send that folder there: "+
				"allow the host only if you trust the project", text.Name(neighbour), name))
		}
	}
	return warnings
}
