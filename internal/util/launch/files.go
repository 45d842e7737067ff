package launch

import (
	"os"
	"strconv"
	"syscall"
)

// CloseAllOnExec keeps every open file but the standard three from the programs that this process starts,
// unless it hands them one. That covers its locks, and whatever its own parent leaked.
func CloseAllOnExec() error {
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	for _, n := range names {
		if fd, _ := strconv.Atoi(n); fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
	return err
}
