package seatbelt

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"

	"github.com/locum/locum/internal/sandbox/view"
)

// Resolver is the socket through which the C library looks names up.
const Resolver = "/private/var/run/mDNSResponder"

// addNetwork keeps a private network to the loopback, and there from the ports that were busy when the process started.
// Seatbelt cannot tell whose server holds a port, so that is the nearest that it comes to a loopback of one's own.
func (p *profile) addNetwork(v *view.View) {
	if !v.Loopback {
		p.WriteString("(allow mach-lookup (global-name \"com.apple.dnssd.service\"))\n")
		return
	}
	// The name in a lookup would carry data out. The proxy looks up those that are allowed, and localhost needs no lookup.
	fmt.Fprintf(p, "(deny network-outbound (remote unix-socket (subpath %s)))\n", p.param(Resolver))
	p.WriteString("(deny network-outbound (remote ip \"*:*\"))\n(allow network-outbound (remote ip \"localhost:*\"))\n")
	for _, port := range v.BusyPorts {
		if !slices.Contains(v.HostPorts, port) {
			fmt.Fprintf(p, "(deny network-outbound (remote ip \"localhost:%d\"))\n", port)
		}
	}
}

// BusyPorts returns the TCP ports on which something listens now.
func BusyPorts(ctx context.Context) ([]int, error) {
	table, err := exec.CommandContext(ctx, "/usr/sbin/netstat", "-an", "-p", "tcp").Output()
	if err != nil {
		return nil, fmt.Errorf("list the ports that are in use: %w", err)
	}
	return listeningIn(string(table)), nil
}

// listeningIn reads netstat's table, in which a dot joins an address to its port.
func listeningIn(table string) []int {
	var ports []int
	for _, match := range regexp.MustCompile(`\.(\d{1,5})\s+\*\.\*\s+LISTEN`).FindAllStringSubmatch(table, -1) {
		port, _ := strconv.Atoi(match[1]) // Five digits always fit.
		ports = append(ports, port)
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}
