package fsys

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// Reader is an open regular file. Unlike os.File it costs no system call but its own.
type Reader struct {
	// Stat is the file's status from before anything was read.
	Stat Stat
	dir  Dir
	name string
	fd   int
}

// Read opens a regular file. For any other kind the error satisfies Gone, and a pipe never blocks it.
func (d Dir) Read(name string) (*Reader, error) {
	fd, err := d.open(name, unix.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	r := &Reader{dir: d, name: name, fd: fd}
	err = d.call("stat", name, func() error { return unix.Fstat(fd, &r.Stat.Stat_t) })
	if err == nil && r.Stat.Kind() != File {
		err = &fs.PathError{Op: "open", Path: d.Path(name), Err: unix.ENOENT}
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Reader) Read(p []byte) (n int, err error) {
	err = r.dir.call("read", r.name, func() (err error) {
		n, err = unix.Read(r.fd, p)
		return err
	})
	if err == nil && n == 0 && len(p) > 0 {
		err = io.EOF
	}
	return max(n, 0), err
}

// Close closes the file.
func (r *Reader) Close() error { return unix.Close(r.fd) }

// ReadAll returns a regular file's content.
func (d Dir) ReadAll(name string) ([]byte, error) {
	r, err := d.Read(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(r)
	return data, errors.Join(err, r.Close())
}

type writer struct {
	dir  Dir
	name string
	fd   int
}

func (w writer) Write(p []byte) (done int, err error) {
	for done < len(p) && err == nil {
		err = w.dir.call("write", w.name, func() error {
			n, err := unix.Write(w.fd, p[done:])
			done += max(n, 0)
			return err
		})
	}
	return done, err
}

// Write makes a new file. It never writes into one that exists.
func (d Dir) Write(name string, perm uint16, content io.Reader) error {
	fd, err := d.open(name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = Pour(writer{d, name, fd}, content)
	return errors.Join(err, os.NewSyscallError("close", unix.Close(fd)))
}

// Pour is io.Copy with a pooled buffer.
func Pour(w io.Writer, r io.Reader) (int64, error) {
	buf, _ := buffers.Get().(*[128 << 10]byte)
	defer buffers.Put(buf)
	return io.CopyBuffer(w, r, buf[:])
}

// Cloner makes files that share their blocks with the original until either is written.
// It stops trying once the file system has refused.
type Cloner struct{ refused atomic.Bool }

// Clone makes name a copy of src with a new mtime, and reports whether it could.
func (c *Cloner) Clone(src *Reader, to Dir, name string, perm uint16) bool {
	const worthwhile = 4096
	if src.Stat.Size < worthwhile || c.refused.Load() {
		return false
	}
	if err := clone(src.fd, to, name, perm); err != nil {
		c.refused.Store(true)
		_ = unix.Unlinkat(to.fd, name, 0) // a leftover makes the plain copy fail
		return false
	}
	return true
}
