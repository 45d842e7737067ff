package rig

import (
	"net"
	"strconv"
	"sync/atomic"
	"testing"
	"time"
)

// WithTimeLimit is for a test in which a limit must run out only after something else has happened, however slow the machine is.
// It calls try with ever longer limits, such as "2s", until that reports that they came in the right order.
func WithTimeLimit(t testing.TB, try func(limit string) (inTime bool)) {
	t.Helper()
	for limit := time.Second; limit < Patience; limit *= 3 {
		if try(limit.String()) {
			return
		}
	}
	t.Fatal("even the longest time limit ran out too early")
}

// These bound the ports that FreePort gives. Neither Linux nor macOS picks one of them for a socket that names none.
const (
	firstPort = 20000
	lastPort  = 32767
)

// portsTried counts the ports that this process has given out or passed over.
var portsTried atomic.Int32

// FreePort returns a port of the loopback that is free, and that no other test of the package will take.
func FreePort(t testing.TB) string {
	t.Helper()
	for {
		number := firstPort + int(portsTried.Add(1))
		if number > lastPort {
			t.Fatal("no port is free")
		}
		port := strconv.Itoa(number)
		listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", port))
		if err == nil {
			must(t, listener.Close())
			return port
		}
	}
}
