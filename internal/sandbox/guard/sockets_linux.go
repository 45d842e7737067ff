package guard

import (
	"encoding/binary"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox/seccomp"
	"github.com/locum/locum/internal/sandbox/view"
)

const (
	// messageWords is the size, in pointers, of the kernel's mmsghdr, which starts with a msghdr.
	messageWords = 8
	// maxMessages is the most that the kernel sends in one call.
	maxMessages = 1024
)

func socketRules() []seccomp.Rule {
	// Without an address, the data goes where an earlier connect was allowed to lead.
	rules := []seccomp.Rule{{Call: unix.SYS_SENDTO, When: when(5, 0), Action: seccomp.Allow}}
	return append(rules, ask(unix.SYS_BIND, unix.SYS_LISTEN, unix.SYS_CONNECT, unix.SYS_SENDTO, unix.SYS_SENDMSG, unix.SYS_SENDMMSG)...)
}

// adopt notes that the call's socket is the command's own.
func (g *guard) adopt(c seccomp.Call) error {
	var stat unix.Stat_t
	if err := unix.Stat(descriptorPath(c, c.Int(0)), &stat); err != nil {
		return descriptorError(err)
	}
	g.own[stat.Ino] = true
	return nil
}

func (g *guard) bind(c seccomp.Call) seccomp.Answer {
	if err := g.adopt(c); err != nil {
		return seccomp.Return(err)
	}
	to, err := readAddress(c, c.Args[1], c.Int(2))
	if err != nil {
		return seccomp.Return(err)
	}
	isFixed := to.internet.Port() != 0 || to.abstract != ""
	if g.OnFixedPort != nil && isFixed && !hasOwnNamespace(c, "net") {
		g.OnFixedPort()
		return seccomp.Return(unix.EADDRINUSE)
	}
	if g.mayMove(c, to) {
		return g.bindOrMove(c, to)
	}
	return seccomp.Proceed()
}

func (g *guard) connect(c seccomp.Call) seccomp.Answer {
	to, err := readAddress(c, c.Args[1], c.Int(2))
	if err != nil {
		return seccomp.Return(err)
	}
	if g.isMoved(c, to) {
		return g.connectMoved(c, to)
	}
	return proceedUnless(g.mayReachAddress(c, to))
}

// maySend returns nil if each message of a sendmsg or sendmmsg has no address, or one that is in reach.
func (g *guard) maySend(c seccomp.Call, messages uint32) error {
	for i := range uint64(min(messages, maxMessages)) {
		pointer, size, err := messageAddress(c, i)
		if err != nil {
			return err
		}
		if err := g.mayReach(c, pointer, size); err != nil {
			return err
		}
	}
	return nil
}

// messageAddress returns the start of one of a call's messages: a pointer to its address, and that address's size.
func messageAddress(c seccomp.Call, index uint64) (pointer uint64, size int, err error) {
	pointerSize := 8
	if c.Is32Bit {
		pointerSize = 4
	}
	header, err := c.Read(c.Args[1]+index*messageWords*uint64(pointerSize), pointerSize+4)
	if err != nil {
		return 0, 0, err
	}
	size = int(int32(binary.NativeEndian.Uint32(header[pointerSize:])))
	if c.Is32Bit {
		return uint64(binary.NativeEndian.Uint32(header)), size, nil
	}
	return binary.NativeEndian.Uint64(header), size, nil
}

// mayReach is mayReachAddress for an address in the caller's memory.
func (g *guard) mayReach(c seccomp.Call, pointer uint64, size int) error {
	to, err := readAddress(c, pointer, size)
	if err != nil {
		return err
	}
	return g.mayReachAddress(c, to)
}

// mayReachAddress returns nil if the call's socket may connect or send to an address.
func (g *guard) mayReachAddress(c seccomp.Call, to address) error {
	switch {
	case g.view.Loopback && to.internet.IsValid():
		return g.mayReachInternet(c, to.internet)
	case g.UnixSockets && to.abstract != "":
		return g.mayReachAbstract(c, to.abstract)
	case g.UnixSockets && to.path != "":
		return g.mayReachPath(c, to.path)
	default:
		return nil
	}
}

func (g *guard) mayReachPath(c seccomp.Call, path string) error {
	resolved, err := resolve(c, unix.AT_FDCWD, path, true)
	if err != nil {
		return err
	}
	if g.view.At(resolved).Access < view.Connect {
		return unix.EACCES
	}
	return nil
}

// mayReachAbstract refuses another's socket as if there were none, which is what a network of the command's own would say.
func (g *guard) mayReachAbstract(c seccomp.Call, name string) error {
	if hasOwnNamespace(c, "net") {
		return nil
	}
	table, err := os.ReadFile("/proc/net/unix")
	if err != nil {
		return fmt.Errorf("list the Unix sockets: %w", err)
	}
	const inodeColumn = 6
	for line := range strings.Lines(string(table)) {
		columns, named := strings.CutSuffix(line, " "+name+"\n")
		if !named {
			continue
		}
		fields := strings.Fields(columns)
		if len(fields) != inodeColumn+1 {
			continue
		}
		if inode, err := strconv.ParseUint(fields[inodeColumn], 10, 64); err == nil && g.own[inode] {
			return nil
		}
	}
	return unix.ECONNREFUSED
}
