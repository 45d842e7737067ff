package egress

import (
	"bufio"
	"io"
	"net/http"
	"strconv"
	"testing"

	"golang.org/x/net/http/httpproxy"
)

// eachWay runs a benchmark on a server's answer as it arrives directly, through a tunnel, as a plain request and through the gateway.
func eachWay(b *testing.B, handle http.HandlerFunc, bench func(b *testing.B, open func() io.ReadCloser)) {
	port := serve(b, handle)
	p := newProxy(b, List{Rules: []Rule{configured("mirror.test")}}, httpproxy.Config{})
	g, moved := newGateway(b, handle)
	fetch := func(client *http.Client, address string) func() io.ReadCloser {
		return func() io.ReadCloser {
			response, err := client.Get(address)
			must(b, err)
			return response.Body
		}
	}
	tunnel := func() io.ReadCloser {
		conn := send(b, p.listener.Addr().String(), "CONNECT mirror.test:"+port+" HTTP/1.0\r\n\r\nGET / HTTP/1.0\r\n\r\n")
		answers := bufio.NewReader(conn)
		_, err := http.ReadResponse(answers, nil) //nolint:bodyclose // What follows the answer is the tunnel.
		must(b, err)
		response, err := http.ReadResponse(answers, nil) //nolint:bodyclose // What follows the answer is the tunnel.
		must(b, err)
		return struct {
			io.Reader
			io.Closer
		}{response.Body, conn}
	}
	b.Run("direct", func(b *testing.B) { bench(b, fetch(http.DefaultClient, "http://127.0.0.1:"+port)) })
	b.Run("tunnel", func(b *testing.B) { bench(b, tunnel) })
	b.Run("plain", func(b *testing.B) { bench(b, fetch(through(p), "http://mirror.test:"+port)) })
	b.Run("gateway", func(b *testing.B) { bench(b, fetch(http.DefaultClient, moved+"?key="+g.Placeholder(key))) })
}

func BenchmarkDownload(b *testing.B) {
	const pieces, pieceSize = 200, 1 << 20
	piece := make([]byte, pieceSize)
	download := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(pieces*pieceSize))
		for range pieces {
			_, _ = w.Write(piece)
		}
	}
	eachWay(b, download, func(b *testing.B, open func() io.ReadCloser) {
		b.SetBytes(pieces * pieceSize)
		b.ReportAllocs()
		for b.Loop() {
			body := open()
			_, err := io.Copy(io.Discard, body)
			must(b, err)
			body.Close()
		}
	})
}

// BenchmarkToken times one token, from its order to its arrival.
func BenchmarkToken(b *testing.B) {
	orders := make(chan bool)
	stream := func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusOK)
		for http.NewResponseController(w).Flush() == nil && <-orders {
			_, _ = io.WriteString(w, "data: token\n")
		}
	}
	eachWay(b, stream, func(b *testing.B, open func() io.ReadCloser) {
		body := open()
		defer body.Close()
		tokens := bufio.NewReader(body)
		for b.Loop() {
			orders <- true
			_, err := tokens.ReadString('\n')
			must(b, err)
		}
		orders <- false
	})
}
