package egress

import "net"

// stopPacing does nothing, since macOS offers no choice of congestion control.
func stopPacing(net.Conn) {}
