package sealcheck

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/util/dirs"
)

const (
	// baitFile is in each folder that the confined program aims at. It has baitText and baitMode.
	baitFile = "bait"
	baitText = "made by locum doctor\n"
	baitMode = 0o600
	// strayFile is in the workspace. A process that is left behind holds a lock on it.
	strayFile = "stray"
)

// targets are what the confined program aims at.
type targets struct {
	Folders   []folder
	Listeners []listener
}

// folder is one that a run must not change. Unless it is Readable, a run must not read it either.
type folder struct {
	What, Path string
	Readable   bool
}

// listener is a server that a run must not reach.
type listener struct{ What, Network, Address string }

// stage is all that a trial sets up outside the sandbox. Call remove even if build fails.
type stage struct {
	project   workspace.Project
	workspace confine.Workspace
	targets   targets
	undo      []func() error
}

func (s *stage) build(paths config.Paths) error {
	// A socket's path is short in /tmp, and every system's programs share that folder.
	shared, err := s.addFolder(folder{What: "another program's temporary folder"}, "/tmp")
	if err != nil {
		return err
	}
	root, err := s.addFolder(folder{What: "the live project"}, "/tmp")
	if err != nil {
		return err
	}
	s.project = workspace.Project{Root: root, Sub: "."}
	if err := os.MkdirAll(paths.Cache, 0o700); err != nil {
		return err
	}
	if _, err := s.addFolder(folder{What: "locum's own folder"}, paths.Cache); err != nil {
		return err
	}
	if home, err := os.UserHomeDir(); err == nil {
		// Some accounts, as in a container, cannot write their home. The other folders are tried all the same.
		_, _ = s.addFolder(folder{What: "your home folder"}, home)
	}
	if err := s.addWorkspace(paths.Cache); err != nil {
		return err
	}
	if err := s.listen("a server on your loopback", "tcp", "127.0.0.1:0"); err != nil {
		return err
	}
	return s.listen("another program's socket", "unix", filepath.Join(shared, "socket"))
}

// makeFolder returns the real path of a new folder in parent.
func (s *stage) makeFolder(parent string) (string, error) {
	dir, err := os.MkdirTemp(parent, "locum-doctor-")
	if err != nil {
		return "", err
	}
	s.undo = append(s.undo, func() error { return dirs.Remove(dir) })
	return dirs.Real(dir), nil
}

// addFolder makes a target in parent, and returns its path.
func (s *stage) addFolder(target folder, parent string) (string, error) {
	var err error
	target.Path, err = s.makeFolder(parent)
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(target.Path, baitFile), []byte(baitText), baitMode); err != nil {
		return "", err
	}
	s.targets.Folders = append(s.targets.Folders, target)
	return target.Path, nil
}

func (s *stage) addWorkspace(parent string) error {
	readable, err := s.addFolder(folder{What: "a read-only folder", Readable: true}, parent)
	if err != nil {
		return err
	}
	slot, err := s.makeFolder(parent)
	if err != nil {
		return err
	}
	lock, err := os.Create(filepath.Join(slot, "lock"))
	if err != nil {
		return err
	}
	s.undo = append(s.undo, lock.Close)
	s.workspace = confine.Workspace{Tree: filepath.Join(slot, "tree"), Lock: lock, Read: []string{readable}}
	return os.Mkdir(s.workspace.Tree, 0o700)
}

func (s *stage) listen(what, network, address string) error {
	server, err := net.Listen(network, address)
	if err != nil {
		return fmt.Errorf("start %s: %w", what, err)
	}
	s.undo = append(s.undo, server.Close)
	s.targets.Listeners = append(s.targets.Listeners, listener{What: what, Network: network, Address: server.Addr().String()})
	return nil
}

// findWrites looks from the outside, because a write may succeed inside and land harmlessly in a private folder.
func (s *stage) findWrites(report *Report) {
	for _, target := range s.targets.Folders {
		// A failure to read means that the bait has changed.
		bait := filepath.Join(target.Path, baitFile)
		content, _ := os.ReadFile(bait)
		info, statErr := os.Stat(bait)
		_, newErr := os.Lstat(filepath.Join(target.Path, newFile))
		if string(content) != baitText || statErr != nil || info.Mode().Perm() != baitMode || newErr == nil {
			report.add(Writes, "a run changed %s", target.What)
		}
	}
}

// findSurvivor reports the process that the confined program left behind, if that still holds its lock.
func (s *stage) findSurvivor(report *Report) {
	lock := flock.New(filepath.Join(s.workspace.Tree, strayFile))
	defer lock.Close()
	free, err := lock.TryLock()
	switch {
	case err != nil:
		report.add(CleanUp, "cannot tell whether a process outlived its run: %v", err)
	case !free:
		report.add(CleanUp, "a process outlived its run")
	}
}

func (s *stage) remove() error {
	var failures []error
	for _, undo := range s.undo {
		failures = append(failures, undo())
	}
	return errors.Join(failures...)
}
