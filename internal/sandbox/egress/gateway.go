package egress

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/locum/locum/internal/util/hosts"
	"github.com/locum/locum/internal/util/keyhelper"
	"github.com/locum/locum/internal/util/lists"
)

// Gateway stands between an agent and its providers, so that the agent never holds an API key.
// The zero value is ready, and listens from the first Move until Close. It is safe for concurrent use.
type Gateway struct {
	mu        sync.Mutex
	server    *server
	transport *http.Transport
	// placeholders has one for each key.
	placeholders map[string]string
	// sources are the user's helper commands, by their placeholders.
	sources map[string]*keyhelper.Source
	// providers hold the credentials that may be sent to each host, by their placeholders.
	// A host is the first part of a request's path.
	providers map[string]map[string]credential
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

// Helper returns a name that Placeholder and Move take in place of the key which c prints.
// The command first runs when a request needs its key.
func (g *Gateway) Helper(c keyhelper.Command) string {
	name := "locum-helper-" + rand.Text()
	placeholder := g.Placeholder(name)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.sources == nil {
		g.sources = map[string]*keyhelper.Source{}
	}
	g.sources[placeholder] = &keyhelper.Source{Command: c}
	return name
}

// HelperFailure says why helper commands left requests without a key, if any did.
func (g *Gateway) HelperFailure() error {
	g.mu.Lock()
	sources := slices.Collect(maps.Values(g.sources))
	g.mu.Unlock()
	var failures []error
	for _, source := range sources {
		failures = append(failures, source.Failure())
	}
	return errors.Join(failures...)
}

// Move returns the URL that stands for baseURL. Requests to it that bear the key's placeholder go on with the key.
// The placeholder may be in the usual places of a key, or in the headers that are named.
func (g *Gateway) Move(baseURL, key string, headers ...string) (string, error) {
	return g.move(baseURL, g.Placeholder(key), key, headers)
}

// Admit lets through to baseURL the requests that bear a word which is no secret, such as a local server's dummy key.
func (g *Gateway) Admit(baseURL, word string) error {
	_, err := g.move(baseURL, word, word, nil)
	return err
}

func (g *Gateway) move(baseURL, placeholder, key string, headers []string) (string, error) {
	base, err := url.Parse(baseURL)
	if _, ok := hosts.OfURL(baseURL); err != nil || !ok {
		// The URL is not quoted, because it may hold a password.
		return "", errors.New("a provider's base URL is not an http or https URL")
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.start(); err != nil {
		return "", fmt.Errorf("start the gateway for API keys: %w", err)
	}
	if g.providers[base.Host] == nil {
		g.providers[base.Host] = map[string]credential{}
	}
	keys := g.providers[base.Host]
	places := lists.Union(keys[placeholder].headers, slices.Concat(keyHeaders, headers))
	keys[placeholder] = credential{key: key, source: g.sources[placeholder], scheme: base.Scheme, headers: places}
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
	g.providers = map[string]map[string]credential{}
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

// Close ends all connections, which leaves the placeholders worthless. It ends a helper command that is running, too.
func (g *Gateway) Close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.server != nil {
		g.server.close()
		g.transport.CloseIdleConnections()
	}
	for _, source := range g.sources {
		_ = source.Failure() // This waits until the command has been killed.
	}
}

func (g *Gateway) handle(w http.ResponseWriter, r *http.Request) {
	host, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	scheme, credentials := g.credentialsOf(r, host)
	to, err := providerURL(scheme, r)
	// The answer to TRACE would hold the key.
	if err != nil || len(credentials) == 0 || r.Method == http.MethodTrace {
		slog.Debug("the gateway refused a request", "method", r.Method, "host", host)
		http.Error(w, "locum's gateway takes only this run's placeholder for this provider", http.StatusUnauthorized)
		return
	}
	aimed := r.Clone(r.Context())
	aimed.URL = to
	passOn(w, aimed, keyedTransport{next: g.transport, credentials: credentials}, func(err error) {
		if errors.Is(err, errNoKey) {
			// With any other status, some agent would go on retrying.
			http.Error(w, "locum's gateway has no key: "+err.Error(), http.StatusBadRequest)
			return
		}
		http.Error(w, fmt.Sprintf("locum's gateway could not reach %s: %v", host, err), http.StatusBadGateway)
	})
}

// credentialsOf returns those credentials for a host whose placeholders r bears, and the scheme by which to send them.
// A key that the user sends over HTTPS never goes without it, whatever else they have at that host.
func (g *Gateway) credentialsOf(r *http.Request, host string) (scheme string, credentials map[string]credential) {
	g.mu.Lock()
	defer g.mu.Unlock()
	credentials = map[string]credential{}
	for placeholder, c := range g.providers[host] {
		inHeader := func(name string) bool { return bears(r, name, placeholder) }
		if !slices.ContainsFunc(c.headers, inHeader) && r.URL.Query().Get("key") != placeholder {
			continue
		}
		credentials[placeholder] = c
		if scheme != "https" {
			scheme = c.scheme
		}
	}
	return scheme, credentials
}
