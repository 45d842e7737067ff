//go:build amd64 || arm64

package fsys

import (
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// lstatAt is unix.Fstatat without its copy of the name on the heap, which three passes over a large tree would make for each file.
func lstatAt(dir int, name string, s *unix.Stat_t) error {
	var ended [64]byte
	if len(name) >= len(ended) || strings.IndexByte(name, 0) >= 0 {
		return unix.Fstatat(dir, name, s, unix.AT_SYMLINK_NOFOLLOW)
	}
	copy(ended[:], name)
	_, _, errno := unix.Syscall6(
		unix.SYS_NEWFSTATAT, uintptr(dir), uintptr(unsafe.Pointer(&ended)), uintptr(unsafe.Pointer(s)), unix.AT_SYMLINK_NOFOLLOW, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
