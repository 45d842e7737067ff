package seatbelt

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/sandbox/view"
)

// networkRules keep a private network to the loopback, and there from the ports that were busy when the process started.
// Seatbelt cannot tell whose server holds a port, so that is the nearest that it comes to a loopback of one's own.
func networkRules(v *view.View) string {
	if !v.Loopback {
		return ""
	}
	var rules strings.Builder
	rules.WriteString("(deny network-outbound (remote ip \"*:*\"))\n(allow network-outbound (remote ip \"localhost:*\"))\n")
	for _, port := range v.BusyPorts {
		if !slices.Contains(v.HostPorts, port) {
			fmt.Fprintf(&rules, "(deny network-outbound (remote ip \"localhost:%d\"))\n", port)
		}
	}
	return rules.String()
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
