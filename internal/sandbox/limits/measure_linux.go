package limits

import (
	"math"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox/procfs"
)

const (
	maxrssUnit = 1024
	// tick is the unit of processor time in /proc.
	tick = 10 * time.Millisecond
)

func machineMemory() int64 {
	var info unix.Sysinfo_t
	if err := unix.Sysinfo(&info); err != nil {
		return math.MaxInt64
	}
	return int64(info.Totalram) * int64(info.Unit)
}

// measure samples a tree. Its memory counts shared pages once for each process that has them.
func measure(tree Tree) sample {
	var s sample
	for _, p := range tree.members() {
		s.memory += p.Resident
		s.threads += int64(p.Threads)
		s.processorTime += time.Duration(p.Ticks) * tick
	}
	return s
}

// exactMemory counts shared pages once. It is slow, since the kernel walks every page.
func exactMemory(tree Tree) int64 {
	var total int64
	for _, p := range tree.members() {
		if kilobytes, ok := procfs.Number(p.ID, "smaps_rollup", "Pss"); ok {
			total += kilobytes * 1024
		} else {
			total += p.Resident
		}
	}
	return total
}

// members leaves out the keeper.
func (t Tree) members() []procfs.Process {
	if t.Mark == 0 {
		return procfs.Descendants(t.Keeper)
	}
	return slices.DeleteFunc(procfs.Marked(t.Mark), func(p procfs.Process) bool { return p.ID == t.Keeper })
}
