package egress

import (
	"context"
	"net"
	"strconv"
)

// Relay joins each connection that l accepts to one that dial makes. When ctx ends, it closes them all, and l.
func Relay(ctx context.Context, l net.Listener, dial func(context.Context) (net.Conn, error)) {
	context.AfterFunc(ctx, func() { l.Close() })
	for {
		near, err := l.Accept()
		if err != nil {
			return
		}
		go func() {
			defer near.Close()
			stopPacing(near)
			if far, err := dial(ctx); err == nil {
				join(ctx, near, far)
			}
		}()
	}
}

// DialLocal connects to a port of the supervisor's loopback, in whichever family the service listens.
func DialLocal(ctx context.Context, port int) (net.Conn, error) {
	var dialer net.Dialer
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err == nil {
		return conn, nil
	}
	return dialer.DialContext(ctx, "tcp", net.JoinHostPort("::1", strconv.Itoa(port)))
}

// join copies both ways until both sides have finished or ctx ends, and closes both.
func join(ctx context.Context, a, b net.Conn) {
	closeBoth := func() {
		a.Close()
		b.Close()
	}
	defer closeBoth()
	unwatch := context.AfterFunc(ctx, closeBoth)
	defer unwatch()

	pour := func(to, from net.Conn) {
		err := copyAtOnce(to, from)
		half, canHalfClose := to.(interface{ CloseWrite() error })
		if err != nil || !canHalfClose || half.CloseWrite() != nil {
			closeBoth()
		}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		pour(a, b)
	}()
	pour(b, a)
	<-done
}
