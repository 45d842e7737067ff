// Package namespace confines with Linux's user, mount, PID, IPC and network namespaces.
package namespace

import (
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox/view"
)

// Attr starts a process in new namespaces, as the same user, with the capabilities that Enter needs.
func Attr(loopback bool) syscall.SysProcAttr {
	attr := syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWIPC,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE},
	}
	if loopback {
		attr.Cloneflags |= unix.CLONE_NEWNET
	}
	return attr
}

// Enter makes v the file system of the calling thread, in a process that was started with Attr.
// The mounts hold only once the thread has dropped its capabilities. bridge is a Bridge's KeeperEnd, or 0.
func Enter(v *view.View, bridge int) error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return os.NewSyscallError("unshare", err)
	}
	if err := mountAll(plan(v)); err != nil {
		return err
	}
	if v.Loopback {
		if err := raiseLoopback(); err != nil {
			return fmt.Errorf("raise the loopback interface: %w", err)
		}
	}
	if bridge != 0 {
		return serveBridge(bridge, v.HostPorts)
	}
	return nil
}

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
}
