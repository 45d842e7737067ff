//go:build linux && !amd64

package seccomp

// Only 32-bit programs have these calls here, so rules name them by numbers that no native call has.
const (
	Chmod = 0x10000 + iota
	Chown
	Lchown
	Utime
	Utimes
	Futimesat
)
