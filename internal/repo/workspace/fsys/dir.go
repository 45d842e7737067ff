package fsys

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/util/dirs"
)

// Dir is an open folder.
type Dir struct {
	fd int
	// top and rel make up its path, which is only joined when needed.
	top, rel string
	// shared is true for a folder from OpenShared.
	shared bool
}

// Open opens the folder at an absolute path.
func Open(path string) (Dir, error) {
	fd, err := Dir{fd: unix.AT_FDCWD}.open(path, unix.O_DIRECTORY, 0)
	return Dir{fd: fd, top: path}, err
}

// OpenShared is Open for a tree in which another process may put a link in a folder's place at any moment.
// Nothing below it is opened or read through a link, wherever in its path that is.
func OpenShared(path string) (Dir, error) {
	d, err := Open(path)
	d.shared = true
	return d, err
}

// parentOf opens the folder that holds name, one step at a time. It also returns the last part of name.
func (d Dir) parentOf(name string) (Dir, string, error) {
	folder, base := filepath.Split(name)
	parent, err := d.Sub(strings.TrimSuffix(folder, "/"))
	return parent, base, err
}

// Sub opens a folder below one that Open returned; "" is that folder itself.
func (d Dir) Sub(rel string) (Dir, error) {
	name := rel
	if rel == "" {
		name = "."
	}
	fd, err := d.open(name, unix.O_DIRECTORY, 0)
	return Dir{fd: fd, top: d.top, rel: rel}, err
}

// Close closes the folder.
func (d Dir) Close() { _ = unix.Close(d.fd) }

// Path returns the absolute path of name.
func (d Dir) Path(name string) string { return filepath.Join(d.top, d.rel, name) }

// call runs a system call until no signal interrupts it, and names the file in its error.
func (d Dir) call(op, name string, f func() error) error {
	for {
		switch err := f(); {
		case err == nil:
			return nil
		case !errors.Is(err, unix.EINTR):
			return &fs.PathError{Op: op, Path: d.Path(name), Err: err}
		}
	}
}

func (d Dir) open(name string, flags int, perm uint16) (fd int, err error) {
	if d.shared && strings.Contains(name, "/") {
		parent, base, err := d.parentOf(name)
		if err != nil {
			return -1, err
		}
		defer parent.Close()
		return parent.open(base, flags, perm)
	}
	err = d.call("open", name, func() (err error) {
		fd, err = unix.Openat(d.fd, name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, uint32(perm))
		return err
	})
	return fd, err
}

// Stat fills s for name; "" is the folder itself. A name that does not exist is Missing, and no error.
func (d Dir) Stat(name string, s *Stat) error {
	err := d.call("stat", name, func() error {
		if name == "" {
			return unix.Fstat(d.fd, &s.Stat_t)
		}
		return lstatAt(d.fd, name, &s.Stat_t)
	})
	if err != nil && Gone(err) {
		*s = Stat{}
		return nil
	}
	return err
}

var buffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

// Names lists the folder in byte order. It works once for each opening.
func (d Dir) Names() ([]string, error) {
	buf, _ := buffers.Get().(*[128 << 10]byte)
	defer buffers.Put(buf)
	var names []string
	for {
		var n int
		err := d.call("list", "", func() (err error) {
			n, err = unix.ReadDirent(d.fd, buf[:])
			return err
		})
		if err != nil || n == 0 {
			slices.Sort(names)
			return names, err
		}
		_, _, names = unix.ParseDirent(buf[:n], -1, names)
	}
}

// Mkdir makes a folder.
func (d Dir) Mkdir(name string) error {
	return d.call("mkdir", name, func() error { return unix.Mkdirat(d.fd, name, 0o755) })
}

// Chmod sets the permissions of name, which must not be a link.
func (d Dir) Chmod(name string, perm uint16) error {
	return d.call("chmod", name, func() error { return unix.Fchmodat(d.fd, name, uint32(perm), 0) })
}

// Readlink returns a link's target.
func (d Dir) Readlink(name string) (target string, err error) {
	if d.shared && strings.Contains(name, "/") {
		parent, base, err := d.parentOf(name)
		if err != nil {
			return "", err
		}
		defer parent.Close()
		return parent.Readlink(base)
	}
	err = d.call("readlink", name, func() error {
		var buf [4096]byte
		n, err := unix.Readlinkat(d.fd, name, buf[:])
		target = string(buf[:max(n, 0)])
		return err
	})
	return target, err
}

// Symlink makes a link.
func (d Dir) Symlink(target, name string) error {
	return d.call("symlink", name, func() error { return unix.Symlinkat(target, d.fd, name) })
}

// SetTime sets a file's mtime, in nanoseconds since 1970.
func (d Dir) SetTime(name string, nanos int64) error {
	t := unix.NsecToTimespec(nanos)
	return d.call("touch", name, func() error {
		return unix.UtimesNanoAt(d.fd, name, []unix.Timespec{t, t}, unix.AT_SYMLINK_NOFOLLOW)
	})
}

// Remove deletes name and all below it. A missing name is no error.
func (d Dir) Remove(name string) error {
	if err := unix.Unlinkat(d.fd, name, 0); err == nil || errors.Is(err, unix.ENOENT) {
		return nil
	}
	return dirs.Remove(d.Path(name))
}

// Join joins a relative folder, "" at the top, and a name.
func Join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

// Clock knows the one device, if any, on which a folder's stamp is sure to change with its list of names.
type Clock struct {
	root  Stat
	local bool
}

// Clock examines the folder's file system. Network and user-space ones are not trusted.
func (d Dir) Clock() Clock {
	var c Clock
	var info unix.Statfs_t
	c.local = d.Stat("", &c.root) == nil && unix.Fstatfs(d.fd, &info) == nil && stampsFolders(&info)
	return c
}

// Unchanged reports whether the folder with status s surely holds the names it did at an earlier stamp.
func (c *Clock) Unchanged(s *Stat, earlier Stamp) bool {
	return c.local && s.Dev == c.root.Dev && s.Stamp() == earlier
}
