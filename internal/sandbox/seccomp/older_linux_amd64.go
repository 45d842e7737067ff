package seccomp

import "golang.org/x/sys/unix"

// These are the calls that newer architectures do without.
const (
	Chmod     = unix.SYS_CHMOD
	Chown     = unix.SYS_CHOWN
	Lchown    = unix.SYS_LCHOWN
	Utime     = unix.SYS_UTIME
	Utimes    = unix.SYS_UTIMES
	Futimesat = unix.SYS_FUTIMESAT
)
