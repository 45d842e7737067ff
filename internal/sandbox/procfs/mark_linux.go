package procfs

import (
	"math/rand/v2"
	"os"

	"golang.org/x/sys/unix"
)

// Mark gives this process a number that all its descendants inherit, whatever becomes of their parents, sessions and
// environments. The number is kept as the soft limit on file locks, which Linux stores but does not enforce.
func Mark(mark uint64) error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_LOCKS, &limit); err != nil {
		return os.NewSyscallError("getrlimit", err)
	}
	limit.Cur = mark
	return os.NewSyscallError("setrlimit", unix.Setrlimit(unix.RLIMIT_LOCKS, &limit))
}

// NewMark returns a mark that no other process has, or 0 where a hard limit leaves no room for one.
func NewMark() uint64 {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_LOCKS, &limit); err != nil || limit.Max != unix.RLIM_INFINITY {
		return 0
	}
	return 1<<61 | rand.Uint64N(1<<61)
}

// Marked returns the living processes that carry a mark. It costs one system call for each process on the machine.
func Marked(mark uint64) []Process {
	var found []Process
	for _, id := range IDs() {
		var limit unix.Rlimit
		if unix.Prlimit(id, unix.RLIMIT_LOCKS, nil, &limit) != nil || limit.Cur != mark {
			continue
		}
		if p, ok := Read(id); ok && !p.Ended {
			found = append(found, p)
		}
	}
	return found
}
