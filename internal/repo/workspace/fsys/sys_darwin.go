package fsys

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

func clone(src int, to Dir, name string, perm uint16) error {
	if err := unix.Fclonefileat(src, to.fd, name, 0); err != nil {
		return err
	}
	// A clone inherits the original's flags, mode and mtime.
	return errors.Join(unix.Chflags(to.Path(name), 0), to.Chmod(name, perm), to.SetTime(name, time.Now().UnixNano()))
}

func stampsFolders(info *unix.Statfs_t) bool {
	return unix.ByteSliceToString(info.Fstypename[:]) == "apfs"
}
