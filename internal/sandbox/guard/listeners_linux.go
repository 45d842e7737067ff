package guard

import (
	"encoding/binary"
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"
)

// diagRequest is a netlink header and the inet_diag_req_v2 that follows it. See sock_diag(7).
type diagRequest struct {
	Header           unix.NlMsghdr
	Family, Protocol uint8
	_                uint16
	States           uint32
	Port             [2]byte
	_                [46]byte
}

const (
	// These are offsets in the kernel's inet_diag_msg.
	portAt  = 4
	inodeAt = 68

	listening = 1 << unix.BPF_TCP_LISTEN
	anyState  = 1<<32 - 1
)

// listeners returns the inodes of the sockets that take connections or datagrams at a port, over IPv4 or IPv6.
// The tables in /proc say the same, but reading them takes milliseconds.
func listeners(protocol uint8, port uint16) ([]uint64, error) {
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, fmt.Errorf("open a socket to the kernel: %w", err)
	}
	defer unix.Close(socket)

	request := diagRequest{Protocol: protocol, States: anyState}
	if protocol == unix.IPPROTO_TCP {
		request.States = listening
	}
	binary.BigEndian.PutUint16(request.Port[:], port)
	request.Header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST | unix.NLM_F_DUMP}

	var inodes []uint64
	for _, family := range []uint8{unix.AF_INET, unix.AF_INET6} {
		request.Family = family
		found, err := request.send(socket)
		if err != nil {
			return nil, fmt.Errorf("list the sockets at port %d: %w", port, err)
		}
		inodes = append(inodes, found...)
	}
	return inodes, nil
}

// send returns the inodes of the sockets in the kernel's answer.
func (r diagRequest) send(socket int) ([]uint64, error) {
	encoded, err := binary.Append(nil, binary.NativeEndian, r)
	if err != nil {
		return nil, err
	}
	if _, err := unix.Write(socket, encoded); err != nil {
		return nil, err
	}
	var inodes []uint64
	buffer := make([]byte, 8<<10)
	for {
		size, err := unix.Read(socket, buffer)
		if err != nil {
			return nil, err
		}
		messages, err := syscall.ParseNetlinkMessage(buffer[:size])
		if err != nil {
			return nil, err
		}
		for _, m := range messages {
			if m.Header.Type == unix.NLMSG_DONE || m.Header.Type == unix.NLMSG_ERROR {
				return inodes, closingError(m)
			}
			if len(m.Data) >= inodeAt+4 && [2]byte(m.Data[portAt:]) == r.Port {
				inodes = append(inodes, uint64(binary.NativeEndian.Uint32(m.Data[inodeAt:])))
			}
		}
	}
}

// closingError returns the error in the last message of an answer, or nil.
func closingError(m syscall.NetlinkMessage) error {
	if len(m.Data) < 4 {
		return nil
	}
	if code := int32(binary.NativeEndian.Uint32(m.Data)); code < 0 {
		return unix.Errno(-code)
	}
	return nil
}
