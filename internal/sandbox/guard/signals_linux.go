package guard

import (
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox/procfs"
	"github.com/locum/locum/internal/sandbox/seccomp"
)

// A parent that ends its child is held until the child has gone, but only briefly if the child may live on.
const (
	sureEndPatience   = time.Second
	likelyEndPatience = 25 * time.Millisecond
)

func signalRules() []seccomp.Rule {
	rules := []seccomp.Rule{
		// The caller's own group holds nothing from outside.
		{Call: unix.SYS_KILL, When: when(0, 0), Action: seccomp.Allow},
		// Go programs, the keeper among them, send their threads this signal all the time. Others ignore it.
		{Call: unix.SYS_TGKILL, When: when(2, uint32(unix.SIGURG)), Action: seccomp.Allow},
	}
	return append(rules, ask(
		unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL,
		unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO, unix.SYS_PIDFD_SEND_SIGNAL,
	)...)
}

// signalByID decides a call whose first argument is a process, a thread, or a group with a minus sign.
func signalByID(c seccomp.Call) seccomp.Answer {
	target := c.Int(0)
	switch {
	case hasOwnNamespace(c, "pid"):
		return seccomp.Proceed()
	case target == -1, target < 0 && groupHasOutsider(-target), target > 0 && isOutsider(target):
		return seccomp.Return(unix.EPERM)
	case endsOwnChild(c):
		return seccomp.Later(func() seccomp.Answer { return endChild(target, unix.Signal(c.Int(1))) })
	default:
		return seccomp.Proceed()
	}
}

// signalByDescriptor decides pidfd_send_signal, which takes a pidfd or a process's open folder in /proc.
func signalByDescriptor(c seccomp.Call) seccomp.Answer {
	target, isPidfd := procfs.Number(c.Thread, "fdinfo/"+strconv.Itoa(c.Int(0)), "Pid")
	if !isPidfd {
		// The kernel refuses a descriptor of any other kind.
		folder, _ := openFile(c, c.Int(0))
		target, _ = strconv.ParseInt(strings.TrimPrefix(folder, "/proc/"), 10, 32)
	}
	if target > 0 && isOutsider(int(target)) {
		return seccomp.Return(unix.EPERM)
	}
	return seccomp.Proceed()
}

// isOutsider reports whether a process or thread exists that does not descend from the keeper.
func isOutsider(id int) bool {
	// An ancestor may end during the walk. Its children have a new parent by then, so the walk starts again.
	const tries = 3
	for range tries {
		p, exists := procfs.Read(id)
		if !exists {
			return false
		}
		for exists {
			if p.Parent == os.Getpid() {
				return false
			}
			if p.Parent <= 1 {
				return true
			}
			p, exists = procfs.Read(p.Parent)
		}
	}
	return true
}

// groupHasOutsider asks about any one member. A group lies within a session, and the command shares none with outsiders.
func groupHasOutsider(group int) bool {
	if _, exists := procfs.Read(group); exists {
		return isOutsider(group)
	}
	for _, id := range procfs.IDs() {
		if found, err := unix.Getpgid(id); err == nil && found == group {
			return isOutsider(id)
		}
	}
	return false
}

func endsOwnChild(c seccomp.Call) bool {
	signal := unix.Signal(c.Int(1))
	if c.Number != unix.SYS_KILL || signal != unix.SIGTERM && signal != unix.SIGKILL {
		return false
	}
	p, exists := procfs.Read(c.Int(0))
	return exists && p.Parent == c.Thread
}

// endChild sends the signal for the caller, and waits a moment for the child to go.
//
// A call that the keeper has not yet received can be interrupted. In a shell's "kill $a $b", the news of the first
// child's end would often interrupt the second call, which the shell does not repeat. This way the news comes first.
func endChild(child int, signal unix.Signal) seccomp.Answer {
	fd, err := unix.PidfdOpen(child, 0)
	if err != nil {
		return seccomp.Proceed()
	}
	defer unix.Close(fd)
	patience := sureEndPatience
	if p, _ := procfs.Read(child); p.Handles(signal) {
		patience = likelyEndPatience
	}
	if err := unix.Kill(child, signal); err != nil {
		return seccomp.Return(err)
	}
	// The signal is sent, however the wait ends.
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(patience.Milliseconds()))
	return seccomp.Return(nil)
}
