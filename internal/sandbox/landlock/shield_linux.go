package landlock

import (
	"math"
	"os"
	"unsafe"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"
)

// shield stands in for the signal scope on older kernels. It keeps what the calling thread starts from signalling this
// process, its group or everyone, so that a careless kill cannot end the keeper and leave survivors.
func shield() error {
	const (
		load   = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		ifSame = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		answer = unix.BPF_RET | unix.BPF_K
	)
	// Offsets in seccomp_data of the call's number, and of the low half of its first argument.
	number, argument := uint32(0), uint32(16)
	if cpu.IsBigEndian {
		argument += 4
	}
	// oneOf goes on if the field has one of the values, and otherwise allows the call.
	oneOf := func(field uint32, values ...uint32) []unix.SockFilter {
		steps := []unix.SockFilter{{Code: load, K: field}}
		for i, value := range values {
			steps = append(steps, unix.SockFilter{Code: ifSame, K: value, Jt: uint8(len(values) - i)})
		}
		return append(steps, unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_ALLOW})
	}
	pid := uint32(os.Getpid())
	filter := oneOf(number, unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_PIDFD_OPEN)
	filter = append(filter, oneOf(argument, pid, -pid, math.MaxUint32)...)
	filter = append(filter, unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)})

	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return os.NewSyscallError("seccomp", errno)
	}
	return nil
}
