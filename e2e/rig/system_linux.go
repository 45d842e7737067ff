package rig

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// stageVariable is "enter" in a process that has new namespaces, and "inside" once they are set up.
	stageVariable = "LOCUM_TEST_STAGE"
	// exitNotIsolated reports a namespace that could be made but not used, as under Ubuntu's AppArmor rules.
	exitNotIsolated = 125
)

var enforcers = []string{"namespace", "landlock"}

// runIsolated runs this test binary again in a network namespace, and reports whether that was possible.
// Root needs no user namespace, so it stays real root and can still become another user.
func runIsolated() (int, bool) {
	self, err := os.Executable()
	if err != nil {
		return 0, false
	}
	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), binVariable+"="+binDir, stageVariable+"=enter")
	attr := &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET, Pdeathsig: unix.SIGKILL}
	if uid, gid := os.Getuid(), os.Getgid(); uid == 0 {
		attr.Unshareflags = unix.CLONE_NEWNS
	} else {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN}
	}
	cmd.SysProcAttr = attr
	if cmd.Start() != nil {
		return 0, false
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, unix.SIGINT, unix.SIGTERM, unix.SIGQUIT)
	defer signal.Stop(signals)
	go func() {
		for s := range signals {
			_ = cmd.Process.Signal(s)
		}
	}()
	_ = cmd.Wait() // The exit code says it all.
	code := cmd.ProcessState.ExitCode()
	return code, code != exitNotIsolated
}

// finishIsolation raises the loopback, then executes again to shed the capability which that took.
func finishIsolation() {
	if os.Getenv(stageVariable) != "enter" {
		return
	}
	runtime.LockOSThread() // Capabilities belong to a thread.
	self, err := os.Executable()
	err = errors.Join(err, raiseLoopback(), os.Setenv(stageVariable, "inside"),
		unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0))
	if err == nil {
		err = unix.Exec(self, os.Args, os.Environ())
	}
	fmt.Fprintln(os.Stderr, "rig: running without a private network:", err)
	os.Exit(exitNotIsolated)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// Isolated reports whether the tests have a network of their own.
func Isolated() bool { return os.Getenv(stageVariable) == "inside" }

// bind shows dir at target as well, to this test process and its children only.
func bind(dir, target string) error {
	if !Isolated() {
		return errors.New("no private mount namespace")
	}
	return unix.Mount(dir, target, "", unix.MS_BIND, "")
}

// processes returns the arguments and environment of each live process, by id.
func processes() (map[int]string, error) {
	entries, err := os.ReadDir("/proc")
	found := map[int]string{}
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			// A process may end meanwhile, or be another user's.
			args, _ := os.ReadFile("/proc/" + entry.Name() + "/cmdline")
			env, _ := os.ReadFile("/proc/" + entry.Name() + "/environ")
			found[pid] = string(args) + string(env)
		}
	}
	return found, err
}
