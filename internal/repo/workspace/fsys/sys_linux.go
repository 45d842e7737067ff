package fsys

import (
	"errors"

	"golang.org/x/sys/unix"
)

func clone(src int, to Dir, name string, perm uint16) error {
	fd, err := to.open(name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, perm)
	if err != nil {
		return err
	}
	return errors.Join(unix.IoctlFileClone(fd, src), unix.Close(fd))
}

func stampsFolders(info *unix.Statfs_t) bool {
	const zfs = 0x2fc12fc1
	switch uint32(info.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfs:
		return true
	}
	return false
}
