package guard

import (
	"errors"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox/procfs"
	"github.com/locum/locum/internal/sandbox/seccomp"
)

// selfPaths mean something else in each process. Each is given with what it names in that process's folder in /proc.
var selfPaths = map[string]string{
	"/proc/self/":        "",
	"/proc/thread-self/": "",
	"/dev/fd/":           "fd/",
	"/dev/stdin":         "fd/0",
	"/dev/stdout":        "fd/1",
	"/dev/stderr":        "fd/2",
}

// descriptorPath names the link in /proc to a descriptor of the caller, or with AT_FDCWD to its working directory.
func descriptorPath(c seccomp.Call, fd int) string {
	if fd == unix.AT_FDCWD {
		return procfs.Path(c.Thread, "cwd")
	}
	return procfs.Path(c.Thread, "fd/"+strconv.Itoa(fd))
}

// descriptorError turns a failure to use a descriptorPath into the error that the kernel would give the caller.
func descriptorError(err error) error {
	if errors.Is(err, unix.ENOENT) {
		return unix.EBADF
	}
	return err
}

// openFile returns the real path of a file that the caller has open.
func openFile(c seccomp.Call, fd int) (string, error) {
	path, err := os.Readlink(descriptorPath(c, fd))
	return path, descriptorError(err)
}

// resolve returns the real path of what the caller means by path, which starts at its descriptor folder if it is relative.
// The kernel does the walk, so an error is the one that the caller would have got.
func resolve(c seccomp.Call, folder int, path string, followLink bool) (string, error) {
	start := unix.AT_FDCWD
	if !strings.HasPrefix(path, "/") {
		var err error
		start, err = unix.Open(descriptorPath(c, folder), unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			return "", descriptorError(err)
		}
		defer unix.Close(start)
	}
	for prefix, meaning := range selfPaths {
		if rest, ok := strings.CutPrefix(path, prefix); ok {
			path = procfs.Path(c.Thread, meaning+rest)
			break
		}
	}

	flags := unix.O_PATH | unix.O_CLOEXEC
	if !followLink {
		flags |= unix.O_NOFOLLOW
	}
	fd, err := unix.Openat(start, path, flags, 0)
	if err != nil {
		return "", err
	}
	defer unix.Close(fd)
	return os.Readlink("/proc/self/fd/" + strconv.Itoa(fd))
}
