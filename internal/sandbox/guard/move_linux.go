package guard

import (
	"errors"
	"net/netip"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox/procfs"
	"github.com/locum/locum/internal/sandbox/seccomp"
)

// firstFreePort is the lowest that needs no privilege. The keeper may have one, so it binds none below.
const firstFreePort = 1024

// mayMove reports whether a bind asks for a TCP port that would be free in a network of the command's own.
func (g *guard) mayMove(c seccomp.Call, to address) bool {
	port := to.internet.Port()
	return g.view.Loopback && port >= firstFreePort && !g.isHostPort(port) && isSharedTCP(c)
}

// isMoved reports whether a connect is aimed at a port whose server really listens at another.
func (g *guard) isMoved(c seccomp.Call, to address) bool {
	actual, bound := g.ports[to.internet.Port()]
	return bound && actual != to.internet.Port() && isSharedTCP(c)
}

func isSharedTCP(c seccomp.Call) bool {
	return protocolOf(c) == unix.IPPROTO_TCP && !hasOwnNamespace(c, "net")
}

// bindOrMove binds the caller's socket, to a free port if something outside the command holds the one that it wants.
func (g *guard) bindOrMove(c seccomp.Call, to address) seccomp.Answer {
	socket, err := borrow(c)
	if err != nil {
		// Many containers forbid borrowing. A port that is taken then stays so, and its server stays out of reach.
		return seccomp.Proceed()
	}
	defer unix.Close(socket)
	port, err := g.bindSomewhere(socket, to.internet)
	if err == nil {
		g.ports[to.internet.Port()] = port
	}
	return seccomp.Return(err)
}

// bindSomewhere returns the port that the socket got. A clash between the command's own sockets is an error, as anywhere.
func (g *guard) bindSomewhere(socket int, wanted netip.AddrPort) (uint16, error) {
	port, boundBefore := g.ports[wanted.Port()]
	if !boundBefore {
		port = wanted.Port()
	}
	held, err := g.holders(unix.IPPROTO_TCP, port)
	if err != nil {
		return 0, err
	}
	if !held.byOthers {
		err := unix.Bind(socket, socketAddress(wanted.Addr(), port))
		// With no listener, a port can still be taken by the closed connections of an earlier command.
		leftOver := errors.Is(err, unix.EADDRINUSE) && !boundBefore && !held.byCommand
		if !leftOver {
			return port, err
		}
	}
	if err := unix.Bind(socket, socketAddress(wanted.Addr(), 0)); err != nil {
		return 0, err
	}
	return portOf(socket)
}

func portOf(socket int) (uint16, error) {
	name, err := unix.Getsockname(socket)
	switch name := name.(type) {
	case *unix.SockaddrInet4:
		return uint16(name.Port), nil
	case *unix.SockaddrInet6:
		return uint16(name.Port), nil
	default:
		return 0, errors.Join(err, unix.EAFNOSUPPORT)
	}
}

// connectMoved connects the caller's socket to where the command's server really listens.
func (g *guard) connectMoved(c seccomp.Call, to address) seccomp.Answer {
	actual := netip.AddrPortFrom(to.internet.Addr(), g.ports[to.internet.Port()])
	if err := g.mayReachInternet(c, actual); err != nil {
		return seccomp.Return(err)
	}
	socket, err := borrow(c)
	if err != nil {
		return seccomp.Return(err)
	}
	return seccomp.Later(func() seccomp.Answer {
		defer unix.Close(socket)
		return seccomp.Return(unix.Connect(socket, socketAddress(actual.Addr(), actual.Port())))
	})
}

// borrow returns a descriptor of this process for the call's socket.
func borrow(c seccomp.Call) (int, error) {
	process, exists := procfs.Number(c.Thread, "status", "Tgid")
	if !exists {
		return -1, unix.ESRCH
	}
	pidfd, err := unix.PidfdOpen(int(process), 0)
	if err != nil {
		return -1, err
	}
	defer unix.Close(pidfd)
	return unix.PidfdGetfd(pidfd, c.Int(0), 0)
}
