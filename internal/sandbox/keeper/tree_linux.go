package keeper

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox/procfs"
)

const waitAll = unix.WALL

// executable still names this program after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

func onMainThread() bool { return unix.Gettid() == unix.Getpid() }

func newMark() uint64 { return procfs.NewMark() }

// adoptOrphans keeps every descendant in the keeper's tree, and out of the keeper's memory and files.
// It also marks them, so that they can be found without the keeper.
func adoptOrphans(job *Job) error {
	if job.Mark != 0 {
		if err := procfs.Mark(job.Mark); err != nil {
			return fmt.Errorf("mark the processes: %w", err)
		}
	}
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
		for _, p := range procfs.Descendants(os.Getpid()) {
			for _, s := range signals {
				_ = unix.Kill(p.ID, s) // It may have just ended.
			}
		}
	}
	return true
}

// killSurvivors ends what a killed keeper has left, and waits for it to go.
func killSurvivors(mark uint64) {
	if mark == 0 {
		return
	}
	// A process that is stuck in the kernel ends when it gets out, and runs no more of its own code.
	deadline := time.Now().Add(grace)
	for survivors := procfs.Marked(mark); len(survivors) > 0; survivors = procfs.Marked(mark) {
		for _, p := range survivors {
			_ = unix.Kill(p.ID, unix.SIGKILL) // It may have just ended.
		}
		if time.Now().After(deadline) {
			return
		}
		time.Sleep(recheck)
	}
}

// parentOf returns 0 for a process that has no parent, or is gone.
func parentOf(pid int) int {
	p, _ := procfs.Read(pid)
	return p.Parent
}

func isKeeper(pid int) bool {
	arguments, _ := os.ReadFile(procfs.Path(pid, "cmdline")) // A process that is gone is no keeper.
	return string(arguments) == name+"\x00"
}
