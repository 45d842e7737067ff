package egress

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/locum/locum/internal/util/hosts"
)

// keyHeaders are where providers take a key. A placeholder anywhere else stays as it is, since a server might echo it.
var keyHeaders = []string{"Authorization", "X-Api-Key", "X-Goog-Api-Key", "Api-Key"}

// Gateway stands between an agent and its providers, so that the agent never holds an API key.
// The zero value is ready, and listens from the first Move until Close. It is safe for concurrent use.
type Gateway struct {
	mu        sync.Mutex
	server    *server
	transport *http.Transport
	// placeholders has one for each key.
	placeholders map[string]string
	// providers are found by the first part of a request's path, which is their host.
	providers map[string]*provider
}

// provider is one server, and the keys that may be sent to it, by their placeholders.
type provider struct {
	scheme string
	keys   map[string]string
}

// Placeholder returns what the agent gets in place of a key. It opens nothing until Move names the key, nor after Close.
func (g *Gateway) Placeholder(key string) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.placeholders == nil {
		g.placeholders = map[string]string{}
	}
	if g.placeholders[key] == "" {
		g.placeholders[key] = "locum-placeholder-" + rand.Text()
	}
	return g.placeholders[key]
}

// Move returns the URL that stands for baseURL. Requests to it that bear the key's placeholder go on with the key.
func (g *Gateway) Move(baseURL, key string) (string, error) {
	base, err := url.Parse(baseURL)
	if _, ok := hosts.OfURL(baseURL); err != nil || !ok {
		// The URL is not quoted, because it may hold a password.
		return "", errors.New("a provider's base URL is not an http or https URL")
	}
	placeholder := g.Placeholder(key)

	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.start(); err != nil {
		return "", fmt.Errorf("start the gateway for API keys: %w", err)
	}
	if g.providers[base.Host] == nil {
		g.providers[base.Host] = &provider{scheme: base.Scheme, keys: map[string]string{}}
	}
	g.providers[base.Host].keys[placeholder] = key
	moved := url.URL{Scheme: "http", Host: g.server.listener.Addr().String(), Path: "/" + base.Host + base.Path, RawQuery: base.RawQuery}
	return moved.String(), nil
}

func (g *Gateway) start() error {
	if g.server != nil {
		return nil
	}
	s, err := listen()
	if err != nil {
		return err
	}
	g.server = s
	g.transport = usersRoute().transport(true)
	g.providers = map[string]*provider{}
	s.serve(g.handle)
	return nil
}

// Port is where the gateway listens, or 0 if nothing was moved.
func (g *Gateway) Port() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.server == nil {
		return 0
	}
	return g.server.Port()
}

// Close ends all connections, which leaves the placeholders worthless.
func (g *Gateway) Close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.server != nil {
		g.server.close()
		g.transport.CloseIdleConnections()
	}
}

func (g *Gateway) handle(w http.ResponseWriter, r *http.Request) {
	host, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	keyed := r.Clone(r.Context())
	// The answer to TRACE would hold the key.
	if r.Method == http.MethodTrace || !g.addKey(keyed, host) {
		slog.Debug("the gateway refused a request", "method", r.Method, "host", host)
		http.Error(w, "locum's gateway takes only this run's placeholder for this provider", http.StatusUnauthorized)
		return
	}
	passOn(w, keyed, g.transport, func(err error) {
		http.Error(w, fmt.Sprintf("locum's gateway could not reach %s: %v", host, err), http.StatusBadGateway)
	})
}

// addKey aims r at the provider, with keys in place of their placeholders. It reports whether there were any.
func (g *Gateway) addKey(r *http.Request, host string) (found bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	to := g.providers[host]
	if to == nil {
		return false
	}
	r.URL.Scheme = to.scheme
	r.URL.Host = host
	r.URL.Path = providerPath(r.URL.Path, host)
	r.URL.RawPath = providerPath(r.URL.RawPath, host)

	for _, name := range keyHeaders {
		value := r.Header.Get(name)
		placeholder := strings.TrimPrefix(value, "Bearer ")
		if key, ok := to.keys[placeholder]; ok {
			r.Header.Set(name, strings.TrimSuffix(value, placeholder)+key)
			found = true
		}
	}
	query := r.URL.Query()
	if key, ok := to.keys[query.Get("key")]; ok {
		query.Set("key", key)
		r.URL.RawQuery = query.Encode()
		found = true
	}
	return found
}

// providerPath returns a request's path as its provider knows it. Some providers serve both OpenAI's and Anthropic's
// protocol under /v1. One base URL then has to do for both clients, of which Anthropic's adds a /v1 of its own.
func providerPath(path, host string) string {
	return strings.Replace(strings.TrimPrefix(path, "/"+host), "/v1/v1/messages", "/v1/messages", 1)
}
