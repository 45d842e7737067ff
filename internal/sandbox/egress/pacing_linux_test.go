package egress

import (
	"net"
	"net/http"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAnswersToARunAreNotPaced(t *testing.T) {
	s, err := listen()
	must(t, err)
	chosen := make(chan string, 1)
	s.serve(func(_ http.ResponseWriter, r *http.Request) {
		defer close(chosen)
		if raw, err := r.Context().Value(connKey{}).(*net.TCPConn).SyscallConn(); err == nil {
			_ = raw.Control(func(socket uintptr) {
				name, _ := unix.GetsockoptString(int(socket), unix.IPPROTO_TCP, unix.TCP_CONGESTION)
				chosen <- name
			})
		}
	})
	defer s.close()
	send(t, s.listener.Addr().String(), "GET / HTTP/1.0\r\n\r\n")
	if name := <-chosen; name != "reno" {
		t.Errorf("the congestion control is %q", name)
	}
}
