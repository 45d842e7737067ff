package guard

import (
	"encoding/binary"
	"net/netip"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox/seccomp"
)

// maxAddressSize is that of sockaddr_storage. The kernel reads no more.
const maxAddressSize = 128

// address is where a socket call is aimed. At most one field is set, and none for a kind that needs no guard.
type address struct {
	internet netip.AddrPort
	// path is that of a Unix socket in a folder.
	path string
	// abstract is the name of a Unix socket as /proc/net/unix shows it, with @ for each zero byte.
	abstract string
}

func readAddress(c seccomp.Call, pointer uint64, size int) (address, error) {
	if pointer == 0 || size <= 0 {
		return address{}, nil
	}
	raw, err := c.Read(pointer, min(size, maxAddressSize))
	if err != nil {
		return address{}, err
	}
	return parseAddress(raw), nil
}

// parseAddress reads a sockaddr. The kernel itself refuses one that is too short for its family.
func parseAddress(raw []byte) address {
	if len(raw) < 3 {
		return address{}
	}
	family := binary.NativeEndian.Uint16(raw)
	switch {
	case family == unix.AF_UNIX && raw[2] == 0:
		return address{abstract: strings.ReplaceAll(string(raw[2:]), "\x00", "@")}
	case family == unix.AF_UNIX:
		path, _, _ := strings.Cut(string(raw[2:]), "\x00")
		return address{path: path}
	case family == unix.AF_INET && len(raw) >= 8:
		return address{internet: netip.AddrPortFrom(netip.AddrFrom4([4]byte(raw[4:])), binary.BigEndian.Uint16(raw[2:]))}
	case family == unix.AF_INET6 && len(raw) >= 24:
		return address{internet: netip.AddrPortFrom(netip.AddrFrom16([16]byte(raw[8:])), binary.BigEndian.Uint16(raw[2:]))}
	default:
		return address{}
	}
}

// socketAddress returns a host and port in the form that this process's own socket calls take.
func socketAddress(host netip.Addr, port uint16) unix.Sockaddr {
	if host.Is4() {
		return &unix.SockaddrInet4{Addr: host.As4(), Port: int(port)}
	}
	return &unix.SockaddrInet6{Addr: host.As16(), Port: int(port)}
}
