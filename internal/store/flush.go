package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/record"
)

// flushesAtOnce lets a file system answer many flushes with one write of its journal.
const flushesAtOnce = 32

// flushRun puts a run's bundle on the disk, with the folders through which it is found.
// It passes over the result, which is about to be replaced.
func (s Store) flushRun(r record.Result) error {
	bundle := s.Bundle(r.ID)
	paths := []string{filepath.Dir(bundle), filepath.Dir(s.indexEntry(r))}
	err := filepath.WalkDir(bundle, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if (entry.IsDir() || entry.Type().IsRegular()) && path != filepath.Join(bundle, record.ResultFile) {
			paths = append(paths, path)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("list the bundle: %w", err)
	}
	return flushAll(bundle, paths)
}

func flushEach(paths []string) error {
	var group errgroup.Group
	group.SetLimit(flushesAtOnce)
	for _, path := range paths {
		group.Go(func() error { return flush(path) })
	}
	return group.Wait()
}

// flush hands a file or folder to the disk, if it exists and its file system can.
// On macOS this leaves the drive's own cache alone, which the write of the result then empties once for all.
func flush(path string) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	err = unix.Fsync(int(file.Fd()))
	for errors.Is(err, unix.EINTR) {
		err = unix.Fsync(int(file.Fd()))
	}
	if err == nil || errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return &fs.PathError{Op: "flush", Path: path, Err: err}
}
