package egress

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/net/http/httpproxy"

	"github.com/locum/locum/internal/util/hosts"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// loopbackRoute resolves every name to 127.0.0.1, so that no test can leave the machine.
func loopbackRoute(proxies httpproxy.Config) route {
	resolver := &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go answerWithLoopback(server)
		return client, nil
	}}
	return route{upstream: proxies.ProxyFunc(), resolver: resolver}
}

// answerWithLoopback answers one question, in the form that DNS has over a stream.
func answerWithLoopback(conn net.Conn) {
	defer conn.Close()
	packet := make([]byte, 1024)
	size, _ := conn.Read(packet)
	var message dnsmessage.Message
	if size < 2 || message.Unpack(packet[2:size]) != nil {
		return
	}
	message.Response = true
	message.Authoritative = true
	if question := message.Questions[0]; question.Type == dnsmessage.TypeA {
		message.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class},
			Body:   &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}},
		}}
	}
	answer, _ := message.Pack()
	_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(answer))), answer...))
}

func newProxy(t testing.TB, list List, proxies httpproxy.Config) *Proxy {
	t.Helper()
	p, err := startProxy(list, loopbackRoute(proxies))
	must(t, err)
	t.Cleanup(p.Close)
	return p
}

func configured(name string) Rule { return Rule{Host: hosts.Host{Name: name}, Configured: true} }

// serve starts a server on the loopback, and returns its port.
func serve(t testing.TB, handle http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	_, port, err := net.SplitHostPort(server.Listener.Addr().String())
	must(t, err)
	return port
}

func hello(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "hello") }

// through returns a client that asks the proxy for everything.
func through(p *Proxy) *http.Client {
	return &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: p.listener.Addr().String()})}}
}

// get returns the status and the body of an answer. The headers are pairs of name and value.
func get(t testing.TB, client *http.Client, address string, headers ...string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	must(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := client.Do(request)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(body)
}

// send opens a connection to a server, and writes text to it.
func send(t testing.TB, address, text string) net.Conn {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	_, err = io.WriteString(conn, text)
	must(t, err)
	return conn
}

// tunnelledGet sends CONNECT and a request in one piece, and returns all that comes back.
func tunnelledGet(t testing.TB, p *Proxy, target string) string {
	t.Helper()
	answer, _ := io.ReadAll(send(t, p.listener.Addr().String(), "CONNECT "+target+" HTTP/1.0\r\n\r\nGET / HTTP/1.0\r\n\r\n"))
	return string(answer)
}
