package sandbox

import (
	"context"
	"fmt"
	"net"
	"strconv"

	"github.com/locum/locum/internal/sandbox/egress"
	"github.com/locum/locum/internal/sandbox/keeper"
	"github.com/locum/locum/internal/sandbox/namespace"
)

// linkNetwork joins a process's network namespace to the supervisor: outwards for the policy's ports, and inwards for those
// that the process serves. It lasts as long as the keeper. Call started once that has started, or has failed to.
func (b *Box) linkNetwork(_ context.Context, _ *keeper.Job, o *keeper.Options, serves []int) (started func(), err error) {
	if b.enforcer != Namespace || !b.policy.Loopback || len(b.policy.HostPorts)+len(serves) == 0 {
		return func() {}, nil
	}
	bridge, err := namespace.NewBridge()
	if err != nil {
		return nil, fmt.Errorf("link the private network: %w", err)
	}
	o.Bridge = bridge.KeeperEnd
	started = func() { bridge.KeeperEnd.Close() }
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer cancel()
		bridge.Run(func(l net.Listener) { go b.serveOutwards(ctx, l) })
	}()

	for _, port := range serves {
		l, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
		if err != nil {
			started()
			return nil, fmt.Errorf("link the private network: %w", err)
		}
		go egress.Relay(ctx, l, func(context.Context) (net.Conn, error) { return bridge.Dial(port) })
	}
	return started, nil
}

// serveOutwards answers on a port inside the private network, as the same port of the host's loopback would.
func (b *Box) serveOutwards(ctx context.Context, l net.Listener) {
	port := l.Addr().(*net.TCPAddr).Port
	if b.proxy != nil && port == b.proxy.Port() {
		// Taking these connections itself spares the proxy a second copy of every download.
		context.AfterFunc(ctx, func() { l.Close() })
		b.proxy.Serve(l)
		return
	}
	egress.Relay(ctx, l, func(ctx context.Context) (net.Conn, error) { return egress.DialLocal(ctx, port) })
}
