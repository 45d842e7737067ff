package seccomp

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Listener receives the calls that a filter asks about. Once it is gone, they fail with ENOSYS.
type Listener struct {
	fd    int
	rules []Rule
}

// Answer is the decision about one call.
type Answer struct {
	proceed bool
	errno   unix.Errno
	later   func() Answer
	file    *os.File
}

// Proceed lets the kernel carry the call out, with all its usual checks.
func Proceed() Answer { return Answer{proceed: true} }

// Return ends the call without the kernel. It succeeds for nil, and otherwise fails with err's number, or with EACCES.
func Return(err error) Answer {
	if err == nil {
		return Answer{}
	}
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		return Answer{errno: errno}
	}
	return Answer{errno: unix.EACCES}
}

// Later is for a decision that may block. It runs on a goroutine of its own, while other calls are answered.
func Later(decide func() Answer) Answer { return Answer{later: decide} }

// notification is the kernel's seccomp_notif.
type notification struct {
	id           uint64
	thread       uint32
	_            uint32
	number       uint32
	architecture uint32
	_            uint64
	args         [6]uint64
}

// response is the kernel's seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// Serve answers calls one at a time, and returns when no filtered thread is left. It must not run on a filtered thread.
func (l *Listener) Serve(decide func(Call) Answer) {
	// From Linux 6.6, the caller and this thread then hand the processor straight to each other. Before, it is only slower.
	_ = unix.IoctlSetInt(l.fd, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for {
		var n notification
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l.fd), unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&n)))
		if errno != 0 {
			if l.deserted() {
				return
			}
			continue // A signal came, or the caller has died.
		}
		answer := l.answer(n, decide)
		if answer.later != nil {
			go func() { l.send(n.id, answer.later()) }()
		} else {
			l.send(n.id, answer)
		}
	}
}

func (l *Listener) answer(n notification, decide func(Call) Answer) Answer {
	c := Call{Number: n.number, Thread: int(n.thread), Args: n.args}
	if n.architecture == entry32.architecture {
		return entry32.answer(c, l.rules, decide)
	}
	return decide(c)
}

// deserted reports whether no call can come any more.
func (l *Listener) deserted() bool {
	poll := []unix.PollFd{{Fd: int32(l.fd), Events: unix.POLLIN}}
	_, err := unix.Poll(poll, 0)
	return err == nil && poll[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0
}

func (l *Listener) send(id uint64, a Answer) {
	if a.file != nil {
		err := l.sendFile(id, a.file)
		if err == nil {
			return
		}
		a = Return(err)
	}
	r := response{id: id, errno: -int32(a.errno)}
	if a.proceed {
		r.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	}
	for {
		// Any other failure means that the caller has died.
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l.fd), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&r)))
		if errno != unix.EINTR {
			return
		}
	}
}
