package keeper

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox/keeper/family"
)

const (
	waitAll = 0
	zombie  = 5 // SZOMB
	// idleWatch is how often the processes are listed while none forks, so that an id is forgotten before it is used again.
	idleWatch = time.Second
)

// What this keeper knows its job's processes by.
var (
	ownMark     uint64
	descendants family.Family
)

func executable() (string, error) { return os.Executable() }

// onMainThread does not matter here, since nothing is taken from a thread.
func onMainThread() bool { return false }

func newMark() uint64 { return rand.Uint64() }

// adoptOrphans makes up for the subreaper that macOS lacks. It follows the descendants as they fork,
// and marks the program's environment for those that leave too quickly to be seen.
func adoptOrphans(job *Job) error {
	ownMark = job.Mark
	job.Env = append(job.Env, markVariable(job.Mark))
	queue, err := unix.Kqueue()
	if err != nil {
		return os.NewSyscallError("kqueue", err)
	}
	watchForks(queue, os.Getpid())
	go followForks(queue)
	return nil
}

// followForks lists the processes whenever a descendant forks, for as long as the keeper lives.
func followForks(queue int) {
	events := make([]unix.Kevent_t, 64)
	timeout := unix.NsecToTimespec(idleWatch.Nanoseconds())
	for {
		if _, err := unix.Kevent(queue, nil, events, &timeout); err != nil {
			time.Sleep(recheck)
		}
		watchDescendants(queue)
	}
}

// watchDescendants lists the processes until that shows nobody new, since a child may fork before it is watched.
func watchDescendants(queue int) {
	var watched []int
	for {
		table, err := readTable()
		if err != nil {
			return
		}
		members := descendants.Update(table, os.Getpid())
		unwatched := slices.DeleteFunc(members, func(pid int) bool { return slices.Contains(watched, pid) })
		if len(unwatched) == 0 {
			return
		}
		watchForks(queue, unwatched...)
		watched = append(watched, unwatched...)
	}
}

func watchForks(queue int, pids ...int) {
	for _, pid := range pids {
		change := unix.Kevent_t{Ident: uint64(pid), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD | unix.EV_CLEAR, Fflags: unix.NOTE_FORK}
		_, _ = unix.Kevent(queue, []unix.Kevent_t{change}, nil, nil) // It may have just ended.
	}
}

// readTable lists the user's living processes.
func readTable() ([]family.Process, error) {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	if err != nil {
		return nil, os.NewSyscallError("sysctl", err)
	}
	var table []family.Process
	for i := range all {
		p := &all[i]
		if p.Proc.P_stat == zombie {
			continue
		}
		pid := int(p.Proc.P_pid)
		session, _ := unix.Getsid(pid) // One that has just ended is in none.
		table = append(table, family.Process{
			ID: pid, Parent: int(p.Eproc.Ppid), Group: int(p.Eproc.Pgid), Session: session, Started: p.Proc.P_starttime.Nano(),
		})
	}
	return table, nil
}

func markVariable(mark uint64) string { return "LOCUM_KEEPER=" + strconv.FormatUint(mark, 10) }

// marked returns the processes whose environment shows the mark.
func marked(table []family.Process, mark uint64) []int {
	var pids []int
	for _, p := range table {
		if startedWith(p.ID, markVariable(mark)) {
			pids = append(pids, p.ID)
		}
	}
	return pids
}

// killSurvivors ends what a killed keeper has left, as far as the mark shows it.
func killSurvivors(mark uint64) {
	table, _ := readTable() // The program's group has been killed already.
	var survivors family.Family
	signalOthers(survivors.Update(table, marked(table, mark)...), syscall.SIGKILL)
}

// signalTree signals every descendant that it can recognise, and reports whether any is left.
func signalTree(program int, signals ...syscall.Signal) bool {
	table, err := readTable()
	if err != nil {
		signalOthers([]int{-program}, signals...)
		return syscall.Kill(-program, 0) == nil
	}
	orphans := slices.DeleteFunc(slices.Clone(table), func(p family.Process) bool { return p.Parent != 1 })
	founders := append(marked(orphans, ownMark), os.Getpid())
	return signalOthers(descendants.Update(table, founders...), signals...)
}

// signalOthers signals the given processes, bar this one, and reports whether there were any.
func signalOthers(pids []int, signals ...syscall.Signal) bool {
	pids = slices.DeleteFunc(pids, func(pid int) bool { return pid == os.Getpid() })
	for _, pid := range pids {
		for _, s := range signals {
			_ = syscall.Kill(pid, s) // It may have just ended.
		}
	}
	return len(pids) > 0
}

// parentOf returns 0 for a process that has no parent, or is gone.
func parentOf(pid int) int {
	p, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0
	}
	return int(p.Eproc.Ppid)
}

// isKeeper goes by a process's arguments. A confined process may not read those of its keeper,
// and knows it as one that runs the same program out of its sight.
func isKeeper(pid int) bool {
	if _, err := unix.SysctlRaw("kern.procargs2", pid); err != nil {
		return programOf(pid) != "" && programOf(pid) == programOf(os.Getpid())
	}
	return startedWith(pid, name)
}

func programOf(pid int) string {
	p, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return ""
	}
	return unix.ByteSliceToString(p.Proc.P_comm[:])
}

// startedWith reports whether word is among a process's arguments or environment.
func startedWith(pid int, word string) bool {
	words, _ := unix.SysctlRaw("kern.procargs2", pid)
	return bytes.Contains(words, []byte("\x00"+word+"\x00"))
}
