package namespace

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// The messages on a bridge. Each is one byte, and all that the keeper sends carry a socket.
const (
	listenerMessage byte = iota
	socketMessage
)

// Bridge is the supervisor's link to a private network.
//
// A socket stays in the network in which it was made. So the keeper only makes sockets and hands them over,
// and no traffic passes through it.
type Bridge struct {
	// KeeperEnd is for the keeper's Enter. Close it once the keeper has started.
	KeeperEnd *os.File
	conn      *net.UnixConn
	// dialing lets one request for a socket wait at a time.
	dialing sync.Mutex
	sockets chan *os.File
}

// NewBridge returns a bridge that is yet to be run.
func NewBridge() (*Bridge, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	ours := os.NewFile(uintptr(ends[0]), "bridge")
	defer ours.Close()
	theirs := os.NewFile(uintptr(ends[1]), "bridge")
	conn, err := net.FileConn(ours)
	if err != nil {
		theirs.Close()
		return nil, fmt.Errorf("open the bridge: %w", err)
	}
	return &Bridge{KeeperEnd: theirs, conn: conn.(*net.UnixConn), sockets: make(chan *os.File, 1)}, nil
}

// Run calls serve for each of the private network's listeners, which it must not block on. It returns when the keeper has gone.
func (b *Bridge) Run(serve func(net.Listener)) {
	defer b.conn.Close()
	defer close(b.sockets)
	for {
		kind, socket, err := b.receive()
		if err != nil {
			return
		}
		if kind == socketMessage {
			b.sockets <- socket
			continue
		}
		listener, err := net.FileListener(socket)
		socket.Close()
		if err == nil {
			serve(listener)
		}
	}
}

func (b *Bridge) receive() (kind byte, socket *os.File, err error) {
	data := make([]byte, 1)
	control := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := b.conn.ReadMsgUnix(data, control)
	if err != nil {
		return 0, nil, err
	}
	messages, err := unix.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) != 1 {
		return 0, nil, errors.New("the keeper sent no socket")
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return 0, nil, err
	}
	return data[0], os.NewFile(uintptr(descriptors[0]), "socket"), nil
}

// Dial connects to a port on the private network's loopback.
func (b *Bridge) Dial(port int) (net.Conn, error) {
	socket, err := b.newSocket()
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	if err := unix.Connect(int(socket.Fd()), &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}); err != nil {
		return nil, os.NewSyscallError("connect", err)
	}
	return net.FileConn(socket)
}

func (b *Bridge) newSocket() (*os.File, error) {
	b.dialing.Lock()
	defer b.dialing.Unlock()
	if _, err := b.conn.Write([]byte{socketMessage}); err != nil {
		return nil, fmt.Errorf("ask the keeper for a socket: %w", err)
	}
	socket, ok := <-b.sockets
	if !ok {
		return nil, errors.New("the keeper has gone")
	}
	return socket, nil
}

// serveBridge is the keeper's part. It hands over a listener for each port, and then answers requests in the background.
func serveBridge(bridge int, ports []int) error {
	for _, port := range ports {
		if err := sendListener(bridge, port); err != nil {
			return fmt.Errorf("listen on port %d of the private network: %w", port, err)
		}
	}
	go func() {
		for {
			if size, err := unix.Read(bridge, make([]byte, 1)); err != nil || size == 0 {
				return
			}
			if sendSocket(bridge) != nil {
				// The supervisor would wait for ever.
				_ = unix.Shutdown(bridge, unix.SHUT_RDWR)
			}
		}
	}()
	return nil
}

// sendListener listens in both families, since clients differ in what they take localhost for.
func sendListener(bridge, port int) error {
	var config net.ListenConfig
	config.SetMultipathTCP(false)
	listener, err := config.Listen(context.Background(), "tcp", fmt.Sprintf(":%d", port))
	if err != nil {
		return err
	}
	defer listener.Close()
	raw, err := listener.(*net.TCPListener).SyscallConn()
	if err != nil {
		return err
	}
	var sendErr error
	err = raw.Control(func(socket uintptr) { sendErr = send(bridge, listenerMessage, int(socket)) })
	return errors.Join(err, sendErr)
}

func sendSocket(bridge int) error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socket", err)
	}
	defer unix.Close(socket)
	return send(bridge, socketMessage, socket)
}

func send(bridge int, kind byte, socket int) error {
	return os.NewSyscallError("sendmsg", unix.Sendmsg(bridge, []byte{kind}, unix.UnixRights(socket), nil, 0))
}
