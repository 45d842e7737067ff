package keeper

import (
	"bytes"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	waitAll = 0
	zombie  = 5 // SZOMB
)

func executable() (string, error) { return os.Executable() }

// onMainThread does not matter here, since nothing is taken from a thread.
func onMainThread() bool { return false }

// adoptOrphans marks the program's environment. macOS has no subreaper, so orphans are known by that mark.
func adoptOrphans(job *Job) error {
	job.Env = append(job.Env, mark())
	return nil
}

func mark() string { return "LOCUM_KEEPER=" + strconv.Itoa(os.Getpid()) }

// signalTree signals every descendant that it can recognise, and reports whether any is left.
func signalTree(program int, signals ...syscall.Signal) bool {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	if err != nil {
		return signalFamily(nil, []int{-program}, signals) && syscall.Kill(-program, 0) == nil
	}
	children := map[int][]int{}
	var roots []int
	for i := range all {
		p := &all[i]
		if p.Proc.P_stat == zombie {
			continue
		}
		pid, parent := int(p.Proc.P_pid), int(p.Eproc.Ppid)
		children[parent] = append(children[parent], pid)
		if parent == os.Getpid() || int(p.Eproc.Pgid) == program || parent == 1 && startedWith(pid, mark()) {
			roots = append(roots, pid)
		}
	}
	return signalFamily(children, roots, signals)
}

// parentOf returns 0 for a process that has no parent, or is gone.
func parentOf(pid int) int {
	p, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0
	}
	return int(p.Eproc.Ppid)
}

func isKeeper(pid int) bool { return startedWith(pid, name) }

// startedWith reports whether word is among a process's arguments or environment.
func startedWith(pid int, word string) bool {
	words, _ := unix.SysctlRaw("kern.procargs2", pid)
	return bytes.Contains(words, []byte("\x00"+word+"\x00"))
}
