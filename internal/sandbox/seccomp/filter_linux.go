// Package seccomp filters a thread's system calls, and lets another thread decide those that a filter cannot.
//
// A decision rests on the caller's memory, which the caller can change before the kernel reads it again. So it stops a
// mistake, and not a program that races on purpose.
package seccomp

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Action is what a filter does with a call.
type Action uint32

// The actions that need no value.
const (
	Allow Action = unix.SECCOMP_RET_ALLOW
	// Ask holds the call until the Listener has answered it.
	Ask Action = unix.SECCOMP_RET_USER_NOTIF
	// Skip reports success and does nothing.
	Skip Action = unix.SECCOMP_RET_ERRNO
)

// Refuse is the action that fails a call with errno.
func Refuse(errno unix.Errno) Action { return unix.SECCOMP_RET_ERRNO | Action(errno) }

// Rule gives the action for one system call, if all its conditions hold.
type Rule struct {
	Call   uint32
	When   []Condition
	Action Action
}

// Condition holds when the low 32 bits of the argument at index Arg are Value.
type Condition struct {
	Arg, Value uint32
}

// architectures are all little-endian, which the offsets of arguments rely on.
var architectures = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}

const (
	load      = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
	ifEqual   = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	ifAtLeast = unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K
	jump      = unix.BPF_JMP | unix.BPF_JA
	finish    = unix.BPF_RET | unix.BPF_K

	// These are offsets in the kernel's seccomp_data.
	numberAt       = 0
	architectureAt = 4
	argumentsAt    = 16

	// firstX32Call is where the numbers of the x32 entry point begin. It shares the architecture's name.
	firstX32Call = 0x40000000
)

// Install filters the calling thread and all that it starts. The thread must have no_new_privs set.
// The first rule that fits a call decides it, and a call that none fits is allowed.
// The rules hold for 32-bit programs too. Other entry points number their calls differently, and are closed.
func Install(rules []Rule) (*Listener, error) {
	architecture, known := architectures[runtime.GOARCH]
	if !known {
		return nil, fmt.Errorf("there is no system call filter for %s", runtime.GOARCH)
	}
	steps, err := compile(architecture, entry32, rules)
	if err != nil {
		return nil, err
	}
	program := unix.SockFprog{Len: uint16(len(steps)), Filter: &steps[0]}
	// With the second flag, a signal cannot interrupt a call once the listener has received it.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno == unix.EBUSY {
		return nil, errors.New("another sandbox already supervises this process's system calls, and the kernel allows only one")
	}
	if errno != 0 {
		return nil, os.NewSyscallError("seccomp", errno)
	}
	return &Listener{fd: int(fd), rules: rules}, nil
}

func compile(architecture uint32, narrow *entryPoint, rules []Rule) ([]unix.SockFilter, error) {
	renumbered, err := narrow.renumber(rules)
	if err != nil {
		return nil, err
	}
	steps := []unix.SockFilter{{Code: load, K: architectureAt}}
	steps = append(steps, compileEntry(architecture, rules)...)
	steps = append(steps, compileEntry(narrow.architecture, renumbered)...)
	return append(steps, unix.SockFilter{Code: finish, K: unix.SECCOMP_RET_KILL_PROCESS}), nil
}

// compileEntry decides every call of one architecture, and is passed over for any other.
func compileEntry(architecture uint32, rules []Rule) []unix.SockFilter {
	steps := compileRules(rules)
	return append([]unix.SockFilter{
		{Code: ifEqual, K: architecture, Jt: 1},
		{Code: jump, K: uint32(len(steps))},
	}, steps...)
}

func compileRules(rules []Rule) []unix.SockFilter {
	steps := []unix.SockFilter{
		{Code: load, K: numberAt},
		{Code: ifAtLeast, K: firstX32Call, Jf: 1},
		{Code: finish, K: uint32(Refuse(unix.ENOSYS))},
	}
	for _, rule := range rules {
		body := rule.body()
		steps = append(steps, unix.SockFilter{Code: ifEqual, K: rule.Call, Jf: uint8(len(body))})
		steps = append(steps, body...)
	}
	return append(steps, unix.SockFilter{Code: finish, K: uint32(Allow)})
}

// body tests the rule's conditions and acts. If one fails, it loads the call's number again for the next rule.
func (r Rule) body() []unix.SockFilter {
	var steps []unix.SockFilter
	for i, c := range r.When {
		pastAction := 2*(len(r.When)-i) - 1
		steps = append(steps,
			unix.SockFilter{Code: load, K: argumentsAt + 8*c.Arg},
			unix.SockFilter{Code: ifEqual, K: c.Value, Jf: uint8(pastAction)},
		)
	}
	steps = append(steps, unix.SockFilter{Code: finish, K: uint32(r.Action)})
	if len(r.When) > 0 {
		steps = append(steps, unix.SockFilter{Code: load, K: numberAt})
	}
	return steps
}
