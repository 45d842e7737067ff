package keeper

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const waitAll = unix.WALL

// executable still names this program after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

func onMainThread() bool { return unix.Gettid() == unix.Getpid() }

// adoptOrphans keeps every descendant in the keeper's tree, and out of the keeper's memory and files.
func adoptOrphans(*Job) error {
	return os.NewSyscallError("prctl", errors.Join(
		unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0),
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0),
	))
}

// signalTree signals every descendant, and reports whether any is left.
func signalTree(_ int, signals ...syscall.Signal) bool {
	var info unix.Siginfo
	if err := unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT|waitAll, nil); errors.Is(err, unix.ECHILD) {
		return false
	}
	switch {
	case len(signals) == 0:
	case os.Getpid() == 1:
		for _, s := range signals {
			_ = unix.Kill(-1, s) // Everything in this PID namespace.
		}
	default:
		children := map[int][]int{}
		entries, _ := os.ReadDir("/proc") // The caller tries again.
		for _, e := range entries {
			if pid, err := strconv.Atoi(e.Name()); err == nil {
				parent := parentOf(pid)
				children[parent] = append(children[parent], pid)
			}
		}
		signalFamily(children, children[os.Getpid()], signals)
	}
	return true
}

// parentOf returns 0 for a process that has no parent, or is gone.
func parentOf(pid int) int {
	stat := procFile(pid, "stat")
	// The state and the parent follow the name, which may hold anything.
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) < 2 {
		return 0
	}
	parent, _ := strconv.Atoi(string(fields[1]))
	return parent
}

func isKeeper(pid int) bool { return string(procFile(pid, "cmdline")) == name+"\x00" }

func procFile(pid int, file string) []byte {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + file)
	return data
}
