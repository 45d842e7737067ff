package guard

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox/seccomp"
)

// tmpfileFlags are those with which the C library's tmpfile opens /tmp, whatever TMPDIR says.
const tmpfileFlags = unix.O_RDWR | unix.O_TMPFILE | unix.O_EXCL

// unnamedFileRule holds only that one form of the call, so that opening any other file costs nothing.
func unnamedFileRule() seccomp.Rule {
	return seccomp.Rule{Call: unix.SYS_OPENAT, When: when(2, tmpfileFlags), Action: seccomp.Ask}
}

// openUnnamedFile makes the file that was asked for in /tmp in the command's own temporary folder. It never gets a name,
// so the caller cannot tell.
func (g *guard) openUnnamedFile(c seccomp.Call) seccomp.Answer {
	path, err := c.ReadPath(c.Args[1])
	if err != nil || path != "/tmp" {
		return seccomp.Proceed()
	}
	file, err := os.OpenFile(g.view.Temp, tmpfileFlags|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return seccomp.Proceed()
	}
	return seccomp.Give(file)
}
