// Package egress is a run's way out of its private network: a proxy with a list of hosts, and a gateway that adds API keys.
// Both run inside the supervisor, and neither opens a run's TLS.
package egress

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"sync"

	"github.com/locum/locum/internal/util/hosts"
)

// maxDenied bounds the hosts that are remembered as refused.
const maxDenied = 50

// errUnlisted refuses a server that no rule covers.
var errUnlisted = errors.New("it is not among the hosts that this run may reach")

// Proxy is an HTTP proxy that reaches only what its list allows.
type Proxy struct {
	*server
	admission admission
	route     route
	// anywhere reaches private addresses, and public does not.
	anywhere, public *http.Transport

	mu     sync.Mutex
	denied []string
}

// StartProxy starts a proxy on the loopback. The caller closes it.
func StartProxy(list List) (*Proxy, error) { return startProxy(list, usersRoute()) }

func startProxy(list List, r route) (*Proxy, error) {
	s, err := listen()
	if err != nil {
		return nil, err
	}
	p := &Proxy{server: s, admission: admission{List: list}, route: r, anywhere: r.transport(true), public: r.transport(false)}
	s.serve(p.handle)
	return p, nil
}

// Denied returns the hosts that were refused, oldest first, as --allow-host takes them.
func (p *Proxy) Denied() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.denied)
}

// Close ends the proxy and all its connections.
func (p *Proxy) Close() {
	p.close()
	p.anywhere.CloseIdleConnections()
	p.public.CloseIdleConnections()
}

func (p *Proxy) handle(w http.ResponseWriter, r *http.Request) {
	target, ok := targetOf(r)
	if !ok {
		p.noteMalformed("it names no server")
		http.Error(w, "locum's proxy takes CONNECT HOST:PORT, or a request for a whole http URL", http.StatusBadRequest)
		return
	}
	// What is learned serves later requests too, so it must not end with this one.
	rule, ok := p.admission.admit(p.ctx, target, p.anywhere)
	if !ok {
		p.fail(w, target, errUnlisted)
		return
	}
	// The user's own proxy resolves names out of our sight, but an address speaks for itself.
	if address, err := netip.ParseAddr(target.Name); err == nil && isPrivate(address) && !rule.Configured {
		p.fail(w, target, errPrivate)
		return
	}
	if r.Method == http.MethodConnect {
		p.tunnel(w, r, target, rule)
		return
	}
	transport := p.public
	if via, _ := p.route.upstream(r.URL); rule.Configured || via != nil {
		transport = p.anywhere
	}
	passOn(w, r, transport, func(err error) { p.fail(w, target, err) })
}

// targetOf returns the one server that a well-formed request asks for.
func targetOf(r *http.Request) (hosts.Host, bool) {
	if r.Method != http.MethodConnect {
		return hosts.OfURL(r.URL.String())
	}
	target, err := hosts.Parse(r.RequestURI)
	return target, err == nil && target.IsOne()
}

func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request, target hosts.Host, rule Rule) {
	// A client may close its half right after sending, which would end the request's own context.
	far, err := p.route.tunnel(p.ctx, target, rule.Configured)
	if err != nil {
		p.fail(w, target, err)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		p.fail(w, target, err)
		return
	}
	defer near.Close()
	if _, err := io.WriteString(near, r.Proto+" 200 Connection established\r\n\r\n"); err != nil {
		return
	}
	if _, err := io.CopyN(far, buffered, int64(buffered.Reader.Buffered())); err != nil {
		return
	}
	join(p.ctx, near, far)
}

// fail answers a request that the list refused, or whose server could not be reached.
func (p *Proxy) fail(w http.ResponseWriter, target hosts.Host, cause error) {
	slog.Debug("the proxy did not pass a request on", "host", target.Address(), "why", cause)
	if !errors.Is(cause, errUnlisted) && !errors.Is(cause, errPrivate) {
		http.Error(w, fmt.Sprintf("locum's proxy could not reach %s: %v", target, cause), http.StatusBadGateway)
		return
	}
	p.noteDenied(target)
	http.Error(w, fmt.Sprintf("locum refused %s (%v): the user can allow it with --allow-host %[1]s", target, cause), http.StatusForbidden)
}

func (p *Proxy) noteDenied(target hosts.Host) {
	p.mu.Lock()
	defer p.mu.Unlock()
	name := target.String()
	if len(p.denied) < maxDenied && !slices.Contains(p.denied, name) && !p.admission.isQuiet(target) {
		p.denied = append(p.denied, name)
	}
}
