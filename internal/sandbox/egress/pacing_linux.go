package egress

import (
	"net"

	"golang.org/x/sys/unix"
)

// stopPacing gives a connection on the loopback the congestion control that every kernel has and lets anybody choose.
// Where the system's is BBR, its pacing would slow a download by half, on a link that is never congested.
func stopPacing(conn net.Conn) {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return
	}
	// A failure only leaves the connection slower.
	_ = raw.Control(func(socket uintptr) {
		_ = unix.SetsockoptString(int(socket), unix.IPPROTO_TCP, unix.TCP_CONGESTION, "reno")
	})
}
