package view

import (
	"errors"
	"io/fs"
	"slices"

	"golang.org/x/sys/unix"
)

// Open returns a descriptor that only names path, and the kind of file (S_IFMT) that is there.
// A rule's path holds no links, so one found now was planted by an earlier process, and is not followed.
func Open(path string) (fd int, kind uint32, err error) {
	fd, err = unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{
		Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS,
	})
	if err != nil {
		return -1, 0, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return -1, 0, errors.Join(&fs.PathError{Op: "stat", Path: path, Err: err}, unix.Close(fd))
	}
	return fd, stat.Mode & unix.S_IFMT, nil
}

// Unreachable reports whether err says that there is nothing at a path for a process to reach, as on a dead mount.
func Unreachable(err error) bool {
	var errno unix.Errno
	return errors.As(err, &errno) && slices.Contains([]unix.Errno{
		unix.ENOENT, unix.ENOTDIR, unix.EACCES, unix.ELOOP, unix.ENOTCONN, unix.ESTALE, unix.EHOSTDOWN, unix.ENODEV,
	}, errno)
}
