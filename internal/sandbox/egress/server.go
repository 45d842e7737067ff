package egress

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
	"sync/atomic"
	"time"
)

// These bound what a client may send before its request is judged.
const (
	maxHeaderBytes = 64 << 10
	headerPatience = time.Minute
)

// server is an HTTP server on the supervisor's loopback, which notices the requests that it cannot even parse.
type server struct {
	http     *http.Server
	listener net.Listener
	// ctx ends when the server is closed.
	ctx    context.Context
	cancel context.CancelFunc
	// unhandled holds each connection whose latest request has not reached the handler.
	unhandled sync.Map
	malformed atomic.Int64
}

// connKey finds a request's connection in its context.
type connKey struct{}

// listen takes a free port. Requests wait until serve is called.
func listen() (*server, error) {
	s := &server{}
	var config net.ListenConfig
	config.SetMultipathTCP(false)
	var err error
	s.listener, err = config.Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("listen on the loopback: %w", err)
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s, nil
}

func (s *server) serve(handle http.HandlerFunc) {
	s.http = &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			s.unhandled.Delete(r.Context().Value(connKey{}))
			handle(w, r)
		}),
		BaseContext:                  func(net.Listener) context.Context { return s.ctx },
		ConnContext:                  welcome,
		ConnState:                    s.track,
		DisableGeneralOptionsHandler: true,
		MaxHeaderBytes:               maxHeaderBytes,
		ReadHeaderTimeout:            headerPatience,
		ErrorLog:                     slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	go s.Serve(s.listener)
}

// welcome readies a new connection, and returns the context of its requests.
func welcome(ctx context.Context, conn net.Conn) context.Context {
	stopPacing(conn)
	return context.WithValue(ctx, connKey{}, conn)
}

// Serve also takes requests from l, until that or the server is closed.
func (s *server) Serve(l net.Listener) {
	_ = s.http.Serve(l) // It only ever says that the listener was closed.
}

// track counts a connection that sent something, and was closed before the handler saw it.
func (s *server) track(conn net.Conn, state http.ConnState) {
	if state == http.StateActive {
		s.unhandled.Store(conn, true)
		return
	}
	if _, unparsed := s.unhandled.LoadAndDelete(conn); unparsed {
		s.noteMalformed("it is not HTTP")
	}
}

func (s *server) noteMalformed(why string) {
	s.malformed.Add(1)
	slog.Debug("refused a malformed request", "port", s.Port(), "why", why)
}

// Malformed counts the requests that were refused for their form.
func (s *server) Malformed() int { return int(s.malformed.Load()) }

// Port is where the server listens.
func (s *server) Port() int { return s.listener.Addr().(*net.TCPAddr).Port }

// close ends every connection, tunnels included.
func (s *server) close() {
	s.cancel()
	s.http.Close()
	s.listener.Close()
}

// passOn sends a request on to its URL, and flushes each piece of the answer at once. It carries WebSockets too.
func passOn(w http.ResponseWriter, r *http.Request, transport http.RoundTripper, failed func(error)) {
	// Without this, an answer that begins early would cut off the rest of the request. HTTP/1 always supports it.
	_ = http.NewResponseController(w).EnableFullDuplex()
	forwarder := httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL.RawQuery = p.In.URL.RawQuery
			p.Out.Host = ""
		},
		Transport:     transport,
		FlushInterval: -1,
		BufferPool:    copyBuffers,
		ErrorHandler:  func(_ http.ResponseWriter, _ *http.Request, err error) { failed(err) },
		ErrorLog:      slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	forwarder.ServeHTTP(w, r)
}
