//go:build !linux || !(amd64 || arm64)

package fsys

import "golang.org/x/sys/unix"

func lstatAt(dir int, name string, s *unix.Stat_t) error {
	return unix.Fstatat(dir, name, s, unix.AT_SYMLINK_NOFOLLOW)
}
