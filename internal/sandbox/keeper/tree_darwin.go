package keeper

import (
	"bytes"
	"math/rand/v2"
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

func newMark() uint64 { return rand.Uint64() }

// adoptOrphans marks the program's environment. macOS has no subreaper, so orphans are known by that mark.
func adoptOrphans(job *Job) error {
	ownMark = job.Mark
	job.Env = append(job.Env, markVariable(job.Mark))
	return nil
}

// ownMark is the mark of this keeper's job.
var ownMark uint64

func markVariable(mark uint64) string { return "LOCUM_KEEPER=" + strconv.FormatUint(mark, 10) }

// killSurvivors ends what a killed keeper has left, as far as the mark shows it.
func killSurvivors(mark uint64) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid()) // The program's group has been killed already.
	children := map[int][]int{}
	var marked []int
	for i := range all {
		pid := int(all[i].Proc.P_pid)
		parent := int(all[i].Eproc.Ppid)
		children[parent] = append(children[parent], pid)
		if startedWith(pid, markVariable(mark)) {
			marked = append(marked, pid)
		}
	}
	signalFamily(children, marked, []syscall.Signal{syscall.SIGKILL})
}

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
		if parent == os.Getpid() || int(p.Eproc.Pgid) == program || parent == 1 && startedWith(pid, markVariable(ownMark)) {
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

// signalFamily signals the given processes and all their descendants, bar this one, and reports whether there were any.
func signalFamily(children map[int][]int, roots []int, signals []syscall.Signal) bool {
	seen := map[int]bool{os.Getpid(): true}
	for ; len(roots) > 0; roots = roots[1:] {
		pid := roots[0]
		if seen[pid] {
			continue
		}
		seen[pid] = true
		roots = append(roots, children[pid]...)
		for _, s := range signals {
			_ = syscall.Kill(pid, s) // It may have just ended.
		}
	}
	return len(seen) > 1
}
