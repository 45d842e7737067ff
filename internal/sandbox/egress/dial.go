package egress

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"

	"github.com/locum/locum/internal/util/hosts"
)

// dialPatience bounds the making of one connection. Nothing bounds its use, since a model may think for long.
const dialPatience = 30 * time.Second

// errPrivate refuses a name that the user did not configure, and that leads into their own network.
var errPrivate = errors.New("it leads to a private address")

// route makes the supervisor's own connections: through the user's proxy if they have one for the server, or directly.
type route struct {
	// upstream returns the user's proxy for a URL, or nil.
	upstream func(*url.URL) (*url.URL, error)
	// resolver is nil for the system's.
	resolver *net.Resolver
}

// usersRoute follows the proxy variables in the supervisor's environment.
func usersRoute() route {
	config := httpproxy.FromEnvironment()
	all := cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	config.HTTPProxy = cmp.Or(config.HTTPProxy, all)
	config.HTTPSProxy = cmp.Or(config.HTTPSProxy, all)
	return route{upstream: config.ProxyFunc()}
}

// dialer looks at the address that it is about to use, so a name cannot change its answer after a check.
func (r route) dialer(mayBePrivate bool) *net.Dialer {
	d := &net.Dialer{Timeout: dialPatience, Resolver: r.resolver}
	if !mayBePrivate {
		d.Control = func(_, address string, _ syscall.RawConn) error {
			parsed, err := netip.ParseAddrPort(address)
			if err != nil || isPrivate(parsed.Addr()) {
				return errPrivate
			}
			return nil
		}
	}
	return d
}

// isPrivate reports whether an address is on this machine or on a network that the Internet does not reach.
func isPrivate(address netip.Addr) bool {
	address = address.Unmap()
	carrierGrade := netip.MustParsePrefix("100.64.0.0/10")
	return !address.IsGlobalUnicast() || address.IsPrivate() || carrierGrade.Contains(address)
}

// transport makes HTTP requests, and leaves their bodies as they are.
func (r route) transport(mayBePrivate bool) *http.Transport {
	return &http.Transport{
		Proxy:               func(request *http.Request) (*url.URL, error) { return r.upstream(request.URL) },
		DialContext:         r.dialer(mayBePrivate).DialContext,
		ForceAttemptHTTP2:   true,
		DisableCompression:  true,
		TLSHandshakeTimeout: dialPatience,
		IdleConnTimeout:     90 * time.Second,
		MaxIdleConnsPerHost: 16,
	}
}

// tunnel returns a connection whose bytes go to the server as they are.
func (r route) tunnel(ctx context.Context, server hosts.Host, mayBePrivate bool) (net.Conn, error) {
	via, err := r.upstream(&url.URL{Scheme: "https", Host: server.Address()})
	if err != nil {
		return nil, fmt.Errorf("read your proxy's address: %w", err)
	}
	if via == nil {
		return r.dialer(mayBePrivate).DialContext(ctx, "tcp", server.Address())
	}
	if via.Scheme == "http" || via.Scheme == "https" {
		return r.connect(ctx, via, server)
	}
	socks, err := proxy.FromURL(via, r.dialer(true))
	if err != nil {
		return nil, fmt.Errorf("use your proxy: %w", err)
	}
	return socks.Dial("tcp", server.Address())
}

// connect asks the user's HTTP proxy for a tunnel.
func (r route) connect(ctx context.Context, via *url.URL, server hosts.Host) (net.Conn, error) {
	at, ok := hosts.OfURL(via.String())
	if !ok {
		return nil, errors.New("your proxy's address names no server")
	}
	conn, err := r.dialer(true).DialContext(ctx, "tcp", at.Address())
	if err != nil {
		return nil, fmt.Errorf("reach your proxy: %w", err)
	}
	if via.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: at.Name})
	}
	if err := askForTunnel(conn, via.User, server); err != nil {
		conn.Close()
		return nil, fmt.Errorf("ask your proxy for a tunnel: %w", err)
	}
	return conn, nil
}

func askForTunnel(conn net.Conn, user *url.Userinfo, server hosts.Host) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: server.Address()}, Host: server.Address(), Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := conn.SetDeadline(time.Now().Add(dialPatience)); err != nil {
		return err
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(byteByByte{conn}), request) //nolint:bodyclose // What follows the answer is the tunnel.
	if err != nil {
		return err
	}
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %s", response.Status)
	}
	return conn.SetDeadline(time.Time{})
}

// byteByByte keeps a buffer from reading past the proxy's answer, into what the server says first.
type byteByByte struct{ io.Reader }

func (b byteByByte) Read(into []byte) (int, error) { return b.Reader.Read(into[:min(len(into), 1)]) }
