// Package guard decides the system calls that Landlock has no say over, so that it keeps the promises of namespaces.
//
// A seccomp filter holds those calls, and the keeper looks at what each one is aimed at.
package guard

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox/procfs"
	"github.com/locum/locum/internal/sandbox/seccomp"
	"github.com/locum/locum/internal/sandbox/view"
	"github.com/locum/locum/internal/util/lists"
)

// Duties say what this kernel's Landlock leaves unguarded. The attributes of files, and a private network, always are.
type Duties struct {
	// Signals may then reach only the keeper's descendants.
	Signals bool
	// UnixSockets may then be reached only where the view allows it, or if they are abstract and the command's own.
	UnixSockets bool
	// OnFixedPort, if set, is called in place of binding a port or an abstract name that another program could also ask for.
	OnFixedPort func()
}

// guard holds what is known about one command. Only the goroutine that answers calls uses it.
type guard struct {
	Duties
	view *view.View
	// own holds the inode of each socket at which the command may be reached.
	own map[uint64]bool
	// ports gives the real port for each TCP port that the command has bound by number. They differ if it was taken.
	ports map[uint16]uint16
	// standIns are the view's rules that have one.
	standIns []view.Rule
}

// Available returns nil unless the system keeps a process from reading the memory of its descendants.
func Available() error {
	setting, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope") // Without Yama, nothing forbids it.
	scope := strings.TrimSpace(string(setting))
	if scope == "3" || scope == "2" && os.Geteuid() != 0 {
		return fmt.Errorf("kernel.yama.ptrace_scope is %s, so a command's system calls cannot be examined: 1 would do", scope)
	}
	return nil
}

// Start guards what the calling thread starts, for as long as this process lives.
// The thread must be locked to its goroutine, and have no_new_privs set.
func Start(v *view.View, d Duties) error {
	g := &guard{Duties: d, view: v, own: map[uint64]bool{}, ports: map[uint16]uint16{}}
	g.standIns = lists.Filter(v.Rules, func(r view.Rule) bool { return r.StandIn != "" })
	listener, err := seccomp.Install(g.rules())
	if err != nil {
		return err
	}
	go listener.Serve(g.decide)
	return nil
}

func (g *guard) rules() []seccomp.Rule {
	rules := []seccomp.Rule{
		// A ring makes calls that no filter sees. Programs do without one, as they do on an older kernel.
		{Call: unix.SYS_IO_URING_SETUP, Action: seccomp.Refuse(unix.ENOSYS)},
		// The keeper could not read the calls of a process that made itself undumpable.
		{Call: unix.SYS_PRCTL, When: when(0, unix.PR_SET_DUMPABLE), Action: seccomp.Skip},
	}
	rules = append(rules, attributeRules()...)
	if g.view.Temp != "" {
		rules = append(rules, unnamedFileRule())
	}
	if len(g.standIns) > 0 {
		rules = append(rules, standInRules()...)
	}
	if g.Signals {
		rules = append(rules, signalRules()...)
	}
	if g.UnixSockets || g.view.Loopback {
		rules = append(rules, socketRules()...)
	}
	if g.view.Loopback {
		rules = append(rules, protocolRules()...)
	}
	return rules
}

func (g *guard) decide(c seccomp.Call) seccomp.Answer {
	switch c.Number {
	case unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO:
		return signalByID(c)
	case unix.SYS_PIDFD_SEND_SIGNAL:
		return signalByDescriptor(c)
	case unix.SYS_OPENAT:
		if c.Int(2) == tmpfileFlags {
			return g.openUnnamedFile(c)
		}
		return g.openStandIn(c)
	case unix.SYS_BIND:
		return g.bind(c)
	case unix.SYS_LISTEN:
		return proceedUnless(g.adopt(c))
	case unix.SYS_CONNECT:
		return g.connect(c)
	case unix.SYS_SENDTO:
		return proceedUnless(g.mayReach(c, c.Args[4], c.Int(5)))
	case unix.SYS_SENDMSG:
		return proceedUnless(g.maySend(c, 1))
	case unix.SYS_SENDMMSG:
		return proceedUnless(g.maySend(c, uint32(c.Args[2])))
	default:
		return proceedUnless(g.mayChange(c))
	}
}

// proceedUnless fails a call with err, if there is one. So a call that cannot be examined is refused.
func proceedUnless(err error) seccomp.Answer {
	if err != nil {
		return seccomp.Return(err)
	}
	return seccomp.Proceed()
}

func when(arg, value uint32) []seccomp.Condition {
	return []seccomp.Condition{{Arg: arg, Value: value}}
}

func ask(calls ...uint32) []seccomp.Rule {
	var rules []seccomp.Rule
	for _, call := range calls {
		rules = append(rules, seccomp.Rule{Call: call, Action: seccomp.Ask})
	}
	return rules
}

// hasOwnNamespace reports whether the caller has made itself a namespace of that kind, as a browser's sandbox does.
// Its process ids or addresses then name nothing of the user's.
func hasOwnNamespace(c seccomp.Call, kind string) bool {
	theirs, err := os.Readlink(procfs.Path(c.Thread, "ns/"+kind))
	if err != nil {
		return false
	}
	ours, err := os.Readlink("/proc/self/ns/" + kind)
	return err == nil && theirs != ours
}
