// Package fsys is the file system as a mirror needs it: calls relative to an open folder that never follow a link.
package fsys

import (
	"errors"
	"math/bits"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Kind is what a name refers to.
type Kind uint8

// The kinds. Special covers pipes, sockets and devices.
const (
	Missing Kind = iota
	File
	Link
	Folder
	Special
)

// Stat is a file's status.
type Stat struct{ unix.Stat_t }

// Kind returns the file's kind.
func (s *Stat) Kind() Kind {
	switch s.Mode & unix.S_IFMT {
	case 0:
		return Missing
	case unix.S_IFREG:
		return File
	case unix.S_IFLNK:
		return Link
	case unix.S_IFDIR:
		return Folder
	}
	return Special
}

// Perm returns the permission bits.
func (s *Stat) Perm() uint16 { return uint16(s.Mode & 0o777) }

// Stamp is a digest of a file's inode, size, mode, mtime and ctime. No file has the zero stamp.
type Stamp uint64

// Stamp returns a value that changes whenever the file does, once the file system's clock has moved on.
func (s *Stat) Stamp() Stamp {
	h := uint64(s.Mode)
	for _, v := range [...]uint64{s.Ino, uint64(s.Size), uint64(s.Mtim.Nano()), uint64(s.Ctim.Nano())} {
		hi, lo := bits.Mul64(h^v^0xa5c1e3d7b94f6281, 0x9e3779b97f4a7c15)
		h = hi ^ lo
	}
	return Stamp(max(h, 1))
}

// ClockLag is the most that the times of new files run behind the real clock.
const ClockLag = 20 * time.Millisecond

// StampBefore is Stamp, or zero if the file changed so near to start that another change could leave the same stamp.
func (s *Stat) StampBefore(start time.Time) Stamp {
	tick := ClockLag
	if s.Ctim.Nsec%1e7 == 0 { // a file system that keeps coarse times
		tick = 2 * time.Second
	}
	if s.Ctim.Nano() >= start.Add(-tick).UnixNano() {
		return 0
	}
	return s.Stamp()
}

// Tick returns once the clock of the file system that holds probe has moved on,
// so that any later change to a file there changes its stamp.
func Tick(probe *os.File) error {
	var first int64
	for round := 0; ; round++ {
		var s Stat
		if err := errors.Join(probe.Chmod(0o600), unix.Fstat(int(probe.Fd()), &s.Stat_t)); err != nil {
			return err
		}
		switch now := s.Ctim.Nano(); {
		case round == 0:
			first = now
		case now != first:
			return nil
		case round > 10000:
			return errors.New("the workspace's file system does not record change times: set LOCUM_HOME to a local disk")
		default:
			time.Sleep(500 * time.Microsecond)
		}
	}
}

// Gone reports whether err says that a path no longer leads to the kind of file it did.
func Gone(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP)
}

// TooLong reports whether err says that a path is longer than the system allows.
func TooLong(err error) bool { return errors.Is(err, unix.ENAMETOOLONG) }
