package guard

import (
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox/seccomp"
)

// protocolRules leave the kinds of socket that are guarded, and those that end in the kernel.
func protocolRules() []seccomp.Rule {
	var rules []seccomp.Rule
	for _, family := range []uint32{unix.AF_UNIX, unix.AF_NETLINK, unix.AF_ALG} {
		rules = append(rules, seccomp.Rule{Call: unix.SYS_SOCKET, When: when(0, family), Action: seccomp.Allow})
	}
	for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
		for _, protocol := range []uint32{0, unix.IPPROTO_TCP, unix.IPPROTO_UDP} {
			rules = append(rules, seccomp.Rule{Call: unix.SYS_SOCKET, When: append(when(0, family), when(2, protocol)...), Action: seccomp.Allow})
		}
		rules = append(rules, seccomp.Rule{Call: unix.SYS_SOCKET, When: when(0, family), Action: seccomp.Refuse(unix.EPROTONOSUPPORT)})
	}
	return append(rules, seccomp.Rule{Call: unix.SYS_SOCKET, Action: seccomp.Refuse(unix.EAFNOSUPPORT)})
}

// protocolOf returns IPPROTO_TCP or IPPROTO_UDP for the call's socket, or 0 for anything else.
func protocolOf(c seccomp.Call) uint8 {
	name := make([]byte, 32)
	size, err := unix.Getxattr(descriptorPath(c, c.Int(0)), "system.sockprotoname", name)
	if err != nil {
		return 0
	}
	switch strings.TrimRight(string(name[:size]), "\x00") {
	case "TCP", "TCPv6":
		return unix.IPPROTO_TCP
	case "UDP", "UDPv6":
		return unix.IPPROTO_UDP
	default:
		return 0
	}
}

// mayReachInternet fails a call as a network with nothing but the command's own servers would.
func (g *guard) mayReachInternet(c seccomp.Call, to netip.AddrPort) error {
	if hasOwnNamespace(c, "net") {
		return nil
	}
	protocol := protocolOf(c)
	if protocol == 0 || !isThisMachine(to.Addr()) {
		return unix.ENETUNREACH
	}
	if protocol == unix.IPPROTO_TCP && isLocalhost(to.Addr()) && g.isHostPort(to.Port()) {
		return nil
	}
	if protocol == unix.IPPROTO_UDP {
		// Sending gives the socket a port, at which the answer must be able to reach it.
		if err := g.adopt(c); err != nil {
			return err
		}
	}
	held, err := g.holders(protocol, to.Port())
	switch {
	case err != nil:
		return err
	case held.byOthers:
		return unix.ECONNREFUSED
	case held.byCommand:
		return nil
	case protocol == unix.IPPROTO_UDP && isLocalhost(to.Addr()):
		return nil // Programs send metrics and logs to such ports whether or not anything listens.
	default:
		return unix.ECONNREFUSED // The firewall may forward a port that no socket holds, as it does for containers.
	}
}

func (g *guard) isHostPort(port uint16) bool { return slices.Contains(g.view.HostPorts, int(port)) }

// holding says who listens on a port, at any address.
type holding struct {
	byCommand, byOthers bool
}

func (g *guard) holders(protocol uint8, port uint16) (holding, error) {
	inodes, err := listeners(protocol, port)
	if err != nil {
		return holding{}, err
	}
	var held holding
	for _, inode := range inodes {
		if g.own[inode] {
			held.byCommand = true
		} else {
			held.byOthers = true
		}
	}
	return held, nil
}

// isLocalhost reports whether a connection to host goes to 127.0.0.1 or ::1.
func isLocalhost(host netip.Addr) bool {
	host = host.Unmap()
	return host.IsUnspecified() || host == netip.IPv6Loopback() || host == netip.AddrFrom4([4]byte{127, 0, 0, 1})
}

// isThisMachine also knows the interfaces' addresses, since programs reach their own servers by the machine's name.
func isThisMachine(host netip.Addr) bool {
	host = host.Unmap()
	return host.IsLoopback() || host.IsUnspecified() || slices.Contains(interfaceAddresses(), host)
}

var interfaceAddresses = sync.OnceValue(func() []netip.Addr {
	networks, _ := net.InterfaceAddrs() // Without them, only the loopback is in reach.
	var hosts []netip.Addr
	for _, network := range networks {
		if prefix, err := netip.ParsePrefix(network.String()); err == nil {
			hosts = append(hosts, prefix.Addr())
		}
	}
	return hosts
})
