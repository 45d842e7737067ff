// Package hosts reads and matches the names of servers, in the form HOST[:PORT].
package hosts

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// The ports of HTTP and HTTPS.
const (
	HTTP  = 80
	HTTPS = 443
)

// maxName is the length of the longest name that DNS allows.
const maxName = 253

// Host is a server, or a pattern for servers.
type Host struct {
	// Name is a lower-case name or an address. A leading "*." matches every name beneath the rest.
	Name string
	// Port is 0 in a pattern for every port.
	Port int
}

// Parse reads HOST[:PORT]. A service on the loopback must have a port.
func Parse(text string) (Host, error) {
	h := Host{Name: strings.Trim(text, "[]")}
	if name, port, err := net.SplitHostPort(text); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return Host{}, fmt.Errorf("%q is not HOST or HOST:PORT, such as example.com or localhost:5432", text)
		}
		h = Host{Name: name, Port: int(number)}
	}
	h.Name = strings.TrimSuffix(strings.ToLower(h.Name), ".")
	if !isAddress(h.Name) && !isName(strings.TrimPrefix(h.Name, "*.")) {
		return Host{}, fmt.Errorf("%q is not HOST or HOST:PORT, such as example.com or localhost:5432", text)
	}
	if h.IsLocal() && h.Port == 0 {
		return Host{}, fmt.Errorf("%q needs the port of one service, as in localhost:5432", text)
	}
	return h, nil
}

// OfURL returns the server that an HTTP or HTTPS URL names.
func OfURL(text string) (Host, bool) {
	u, err := url.Parse(text)
	if err != nil {
		return Host{}, false
	}
	port, known := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	if u.Port() != "" {
		port = u.Port()
	}
	h, err := Parse(net.JoinHostPort(u.Hostname(), port))
	return h, known && err == nil && h.IsOne()
}

// IsOne reports whether h names a single server, and is no pattern.
func (h Host) IsOne() bool { return h.Port != 0 && !strings.HasPrefix(h.Name, "*") }

// IsLocal reports whether h is on this machine's loopback.
func (h Host) IsLocal() bool {
	address, err := netip.ParseAddr(h.Name)
	return h.Name == "localhost" || err == nil && (address.IsLoopback() || address.IsUnspecified())
}

// Covers reports whether the pattern h matches a server. All names of the loopback count as one.
func (h Host) Covers(server Host) bool {
	if h.Port != 0 && h.Port != server.Port {
		return false
	}
	if ending, isPattern := strings.CutPrefix(h.Name, "*"); isPattern {
		return strings.HasSuffix(server.Name, ending) && !isAddress(server.Name)
	}
	return h.Name == server.Name || h.IsLocal() && server.IsLocal()
}

// Address is h as a dialer takes it.
func (h Host) Address() string { return net.JoinHostPort(h.Name, strconv.Itoa(h.Port)) }

// String is h as a user would type it, without a port that goes without saying.
func (h Host) String() string {
	if !h.IsLocal() && (h.Port == 0 || h.Port == HTTP || h.Port == HTTPS) {
		return h.Name
	}
	return h.Address()
}

func isAddress(name string) bool {
	address, err := netip.ParseAddr(name)
	return err == nil && address.Zone() == ""
}

func isName(name string) bool {
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || label[0] == '-' || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return false
		}
	}
	return len(name) <= maxName
}
