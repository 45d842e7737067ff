package seccomp

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Give ends a call that opens a file, with a descriptor of this one as its result. The listener closes file.
func Give(file *os.File) Answer { return Answer{file: file} }

// fileResponse is the kernel's seccomp_notif_addfd.
type fileResponse struct {
	id     uint64
	flags  uint32
	source uint32
	_      uint32
	_      uint32
}

func (l *Listener) sendFile(id uint64, file *os.File) error {
	defer file.Close()
	r := fileResponse{id: id, flags: unix.SECCOMP_ADDFD_FLAG_SEND, source: uint32(file.Fd())}
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l.fd), unix.SECCOMP_IOCTL_NOTIF_ADDFD, uintptr(unsafe.Pointer(&r)))
	if errno != 0 {
		return errno
	}
	return nil
}
