package keeper

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/locum/locum/internal/sandbox/limits"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/launch"
)

const (
	// grace is how long processes have between SIGTERM and SIGKILL.
	grace = 2 * time.Second
	// recheck is how often a dying tree is looked at again.
	recheck = 20 * time.Millisecond
	// controlFD is the first of the keeper's extra files.
	controlFD = 3
)

// Main does a keeper's job and exits, if this process is one. Otherwise it returns at once.
//
// confine runs on the thread that then starts the program, and that thread ends afterwards. What confine takes from
// the thread is therefore taken from the program and not from the keeper, with no further process in between.
func Main(confine func(*Job) error) {
	if len(os.Args) != 1 || os.Args[0] != name {
		return
	}
	code := 0
	if err := keep(confine); err != nil {
		code = 1
	}
	syscall.Exit(code) // os.Exit would sleep for a second under the race detector.
}

// Inside reports whether a keeper is among this process's ancestors.
func Inside() bool {
	for pid := os.Getppid(); pid > 0; pid = parentOf(pid) {
		if isKeeper(pid) {
			return true
		}
	}
	return false
}

func keep(confine func(*Job) error) error {
	control := os.NewFile(controlFD, "control")
	var job Job
	if err := gob.NewDecoder(control).Decode(&job); err != nil {
		return err
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)

	var givenUp atomic.Value
	job.GiveUp = func(reason string) {
		if givenUp.CompareAndSwap(nil, reason) {
			go func() { stop <- syscall.SIGKILL }()
		}
	}

	reports := gob.NewEncoder(control)
	pid, err := start(&job, confine)
	if err != nil {
		missing := errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist)
		return reports.Encode(report{Error: err.Error(), Missing: missing})
	}
	started := report{Group: pid}
	if os.Getpid() == 1 {
		started.Group = 0
	}
	_ = reports.Encode(started) // If the supervisor is gone, the read below says so.

	go obey(control, stop)
	var ended report
	if pid != 0 {
		// Whoever is at the other end should see the program close these, not the keeper.
		_, _ = os.Stdin.Close(), os.Stdout.Close()
		ended.Code = outlive(pid, stop)
		ended.Usage = limits.ChildrenUsage()
		ended.Error, _ = givenUp.Load().(string)
	}
	if err := reports.Encode(ended); err != nil && job.Litter != "" {
		return dirs.Remove(job.Litter)
	}
	return nil
}

// obey waits for the supervisor's order, or its death, and passes on the signal with which to begin.
func obey(control *os.File, stop chan<- os.Signal) {
	order := []byte{orderStop}
	_, _ = control.Read(order) // A failure leaves the order to stop.
	if order[0] == orderKill {
		stop <- syscall.SIGKILL
	} else {
		stop <- syscall.SIGTERM
	}
}

func start(job *Job, confine func(*Job) error) (pid int, err error) {
	if err := errors.Join(launch.CloseAllOnExec(), adoptOrphans(job)); err != nil {
		return 0, err
	}
	onSpareThread(func() {
		if job.LowPriority {
			lowerPriority()
		}
		if err = confine(job); err == nil && len(job.Argv) > 0 {
			pid, err = forkExec(job)
		}
	})
	return pid, err
}

// lowerPriority makes what this thread starts give way to others. If that fails, the program only runs sooner.
func lowerPriority() {
	const niceness = 10
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, 0, niceness)
	// Linux desktops share the processor among sessions first, and the keeper leads one of its own.
	_ = os.WriteFile("/proc/self/autogroup", []byte(strconv.Itoa(niceness)), 0)
}

// onSpareThread runs f on a thread that ends with it.
func onSpareThread(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if !onMainThread() {
			f()
			return
		}
		// The main thread never ends, and signals are checked against it. While it is held, f lands elsewhere.
		onSpareThread(f)
		runtime.UnlockOSThread()
	}()
	<-done
}

func forkExec(job *Job) (int, error) {
	if err := os.Chdir(job.Dir); err != nil {
		return 0, err
	}
	for _, entry := range job.Env {
		if list, ok := strings.CutPrefix(entry, "PATH="); ok {
			_ = os.Setenv("PATH", list) // For LookPath; a bad value fails there.
		}
	}
	path, err := exec.LookPath(job.Argv[0])
	if err != nil {
		return 0, err
	}
	argv := job.Argv
	if len(job.Wrapper) > 0 {
		argv = slices.Concat(job.Wrapper, []string{path}, argv[1:])
		path = argv[0]
	}
	// In a group of its own, the program's "kill 0" misses the keeper.
	pid, err := syscall.ForkExec(path, argv, &syscall.ProcAttr{
		Env: job.Env, Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Setpgid: true},
	})
	if err != nil {
		return 0, fmt.Errorf("start %s: %w", path, err)
	}
	return pid, nil
}

// outlive returns the program's exit code once it and all its descendants have ended.
func outlive(program int, stop <-chan os.Signal) int {
	var code atomic.Int32
	exited, childless := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(childless)
		for waiting := true; ; {
			var status syscall.WaitStatus
			pid, err := syscall.Wait4(-1, &status, waitAll, nil)
			if errors.Is(err, syscall.ECHILD) {
				return
			}
			if pid == program && waiting {
				waiting = false
				code.Store(exitCode(status))
				close(exited)
			}
		}
	}()
	patience := grace
	select {
	case <-exited:
	case s := <-stop:
		if s == syscall.SIGKILL {
			patience = 0
		}
	}
	endTree(program, patience, childless)
	<-childless
	return int(code.Load())
}

// endTree asks every descendant to end, and kills those that outlast its patience.
func endTree(program int, patience time.Duration, childless <-chan struct{}) {
	if !signalTree(program, syscall.SIGTERM, syscall.SIGCONT) {
		return
	}
	deadline := time.Now().Add(patience)
	for {
		select {
		case <-childless:
			childless = nil // Without a subreaper, orphans may remain.
		case <-time.After(recheck):
		}
		var signals []syscall.Signal
		if time.Now().After(deadline) {
			signals = append(signals, syscall.SIGKILL)
		}
		if !signalTree(program, signals...) {
			return
		}
	}
}

func exitCode(status syscall.WaitStatus) int32 {
	if status.Signaled() {
		return 128 + int32(status.Signal())
	}
	return int32(status.ExitStatus())
}
