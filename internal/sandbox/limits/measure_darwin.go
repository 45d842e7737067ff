package limits

import (
	"math"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

const maxrssUnit = 1

func machineMemory() int64 {
	size, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return math.MaxInt64
	}
	return int64(size)
}

// measure asks ps, since the sizes of other processes are otherwise known only to C libraries.
func measure(tree Tree) sample {
	listing, _ := exec.Command("/bin/ps", "-xo", "pid=,ppid=,rss=,time=").Output() // The next look tries again.
	return sampleListing(string(listing), tree.Keeper)
}

// exactMemory has no better figure than measure's here.
func exactMemory(tree Tree) int64 { return measure(tree).memory }

// cgroup is never made on macOS.
type cgroup struct{}

func newCgroup(Caps) *cgroup                                         { return nil }
func (*cgroup) enclose(attr syscall.SysProcAttr) syscall.SysProcAttr { return attr }
func (*cgroup) heldBack() Resource                                   { return "" }
func (*cgroup) remove()                                              {}
