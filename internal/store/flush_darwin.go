package store

// flushAll hands the files and folders of a bundle to the disk.
func flushAll(_ string, paths []string) error { return flushEach(paths) }
