package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// manyFlushes is the number of files from which flushing their whole file system is quicker, though that takes others' files along.
const manyFlushes = 1000

// flushAll hands the files and folders of a bundle to the disk.
func flushAll(bundle string, paths []string) error {
	if len(paths) < manyFlushes {
		return flushEach(paths)
	}
	dir, err := os.Open(bundle)
	if err != nil {
		return err
	}
	defer dir.Close()
	// An error may be about any file on that disk, so the bundle's own are then asked one by one.
	if unix.Syncfs(int(dir.Fd())) != nil {
		return flushEach(paths)
	}
	return nil
}
