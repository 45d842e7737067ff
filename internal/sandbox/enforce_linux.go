package sandbox

import (
	"context"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox/keeper"
	"github.com/locum/locum/internal/sandbox/landlock"
	"github.com/locum/locum/internal/sandbox/namespace"
	"github.com/locum/locum/internal/sandbox/view"
)

var (
	enforcers = []Enforcer{Namespace, Landlock}
	probes    = map[Enforcer]func() error{Namespace: sync.OnceValue(probeNamespace), Landlock: landlock.Available}
)

// userFolders are those that the system keeps for the user's temporary files. Only macOS has any.
var userFolders = func() []string { return nil }

// systemRules leave the harmless devices, and the sockets through which the C library looks names up.
func systemRules() []view.Rule {
	rules := []view.Rule{{Path: "/dev"}}
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm"} {
		rules = append(rules, view.Rule{Path: "/dev/" + name, Access: view.Write})
	}
	for _, dir := range []string{"/run/nscd", "/run/systemd/resolve", "/run/systemd/userdb", "/var/lib/sss/pipes"} {
		rules = append(rules, view.Rule{Path: dir, Access: view.Connect})
	}
	return rules
}

// probeNamespace sets a real confinement up when in doubt, since some hosts grant the namespaces and then refuse the mounts.
func probeNamespace() error {
	if namespace.SurelyWorks() {
		return nil
	}
	job := keeper.Job{Enforcer: string(Namespace)}
	for _, r := range systemRules() {
		job.View.Set(r)
	}
	p, err := keeper.Start(context.Background(), job, keeper.Options{Attr: namespace.Attr(false)})
	if err == nil {
		_, err = p.Wait()
	}
	return err
}

// prepare does the supervisor's part of confining job.
func prepare(job *keeper.Job, o *keeper.Options) {
	job.LandlockABI = landlock.ABI()
	if Enforcer(job.Enforcer) == Namespace {
		namespace.HideSockets(&job.View)
		o.Attr = namespace.Attr(job.View.Loopback)
	}
}

// enter does the keeper's part, on the thread that starts the program.
func enter(job *keeper.Job) error {
	var err error
	switch Enforcer(job.Enforcer) {
	case Namespace:
		if err = namespace.Enter(&job.View, job.Bridge); err == nil {
			err = dropPrivileges()
		}
		if err == nil {
			err = landlock.ScopeAbstractSockets()
		}
	case Landlock:
		if err = dropPrivileges(); err == nil {
			err = landlock.Enter(&job.View, job.LandlockABI, onFixedPort(job))
		}
	case Seatbelt, Off:
	}
	if err != nil {
		// Not wrapped: a missing file here must not pass for a missing program.
		return fmt.Errorf("confine with %s: %s", job.Enforcer, err.Error())
	}
	return nil
}

// onFixedPort returns what to do when the job asks for a certain port of the host's, or nil if it may have one.
func onFixedPort(job *keeper.Job) func() {
	if !job.LeavesPortsFree {
		return nil
	}
	return func() { job.GiveUp("it listens at a fixed port, which the delegate or the user may need") }
}

// dropPrivileges takes every capability from the thread for good: with no_new_privs, not even root's exec returns one.
func dropPrivileges() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	var none [2]unix.CapUserData
	return os.NewSyscallError("capset", unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]))
}
