package namespace

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// SurelyWorks reports whether Enter will work, at the cost of a fork and no exec. False only means that it must be tried.
//
// One mount in new namespaces speaks for all the others, provided that nothing on this host can tell mounts apart.
func SurelyWorks() bool {
	filter, err := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0)
	if err != nil || filter != 0 || !unlabelled() || !wholeProc() {
		return false
	}
	if errors.Is(unix.MountSetattr(-1, "", 0, nil), unix.ENOSYS) {
		return false
	}
	// For this flag, Go's child remounts / before it looks for the program, whose path cannot exist.
	attr := Attr(false)
	attr.Unshareflags = unix.CLONE_NEWNS
	_, err = syscall.ForkExec(os.DevNull+"/none", nil, &syscall.ProcAttr{Sys: &attr})
	return errors.Is(err, unix.ENOTDIR)
}

// unlabelled reports whether AppArmor and SELinux leave this process alone.
func unlabelled() bool {
	label, err := os.ReadFile("/proc/self/attr/current")
	return err != nil || bytes.HasPrefix(label, []byte("unconfined")) || bytes.HasPrefix(label, []byte("kernel"))
}

// wholeProc reports whether a new /proc may be mounted. Containers forbid that by covering parts of theirs.
func wholeProc() bool {
	table, err := os.ReadFile("/proc/self/mountinfo")
	for line := range strings.Lines(string(table)) {
		fields := strings.Fields(line)
		point, options := fields[4], fields[5]
		if point == "/proc" && (strings.HasPrefix(options, "ro") || !strings.Contains(options, "relatime")) ||
			strings.HasPrefix(point, "/proc/") && point != "/proc/sys/fs/binfmt_misc" {
			return false
		}
	}
	return err == nil
}
