package toolchain

import (
	"context"
	"net"
	"os"
	"path/filepath"
)

// compilerCaches gives ccache and sccache folders of the box's own.
//
// sccache hands each job to a server, which reads and writes files by their paths. The user's server would work on
// the live project, and another run's on that run's files. So each box has its own port, whatever its network.
func (s *setup) compilerCaches() {
	s.own("CCACHE_DIR", "ccache")
	s.own("CCACHE_TEMPDIR", "ccache/tmp")

	s.own("SCCACHE_DIR", "sccache")
	s.env["SCCACHE_SERVER_PORT"] = freePort()
	// The user's settings are hidden, since they are about shared storage and its keys. sccache must not stop at that.
	none := filepath.Join(s.Temp, "sccache.toml")
	_ = os.WriteFile(none, nil, 0o600) // It takes a missing file as an empty one.
	s.env["SCCACHE_CONF"] = none
}

// freePort returns a port of the loopback on which nothing listens. If there is none, it returns one that nothing can.
func freePort() string {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return "0"
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}
