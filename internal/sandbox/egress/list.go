package egress

import (
	"context"
	"io"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/locum/locum/internal/util/hosts"
)

// These bound the look at a registry's sample page.
const (
	samplePatience = 10 * time.Second
	sampleSize     = 64 << 10
)

// Rule lets a run reach the servers that Host covers.
type Rule struct {
	hosts.Host
	// Configured is true for a name that the user chose. Only such a name may lead to a private address.
	Configured bool
	// Sample, if set, is the URL of a page on this registry that shows which host serves its downloads.
	Sample string
}

// List says what a run may reach.
type List struct {
	Rules []Rule
	// More, if set, gives the rules that are costly to find. It is called once, for the first host that Rules lack.
	More func(context.Context) []Rule
	// Quiet hosts are refused without a report, because an agent tries them by itself and works without them.
	Quiet []hosts.Host
}

// LocalPorts returns the sorted ports of the services on the user's loopback that the rules name.
func (l *List) LocalPorts() []int {
	var ports []int
	for _, rule := range l.Rules {
		if rule.IsLocal() {
			ports = append(ports, rule.Port)
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

// HasRemote reports whether the list can allow anything beyond the user's loopback, and so needs a proxy.
func (l *List) HasRemote() bool {
	return l.More != nil || slices.ContainsFunc(l.Rules, func(rule Rule) bool { return !rule.IsLocal() })
}

func (l *List) isQuiet(server hosts.Host) bool {
	return slices.ContainsFunc(l.Quiet, func(quiet hosts.Host) bool { return quiet.Covers(server) })
}

// admission decides requests by a list, which it completes as they need it.
type admission struct {
	List
	// toSample holds, by URL, the sample pages of the registries that the run has reached. True means not yet read.
	toSample sync.Map

	// learning guards learned and More. Requests that Rules cover never wait for it.
	learning sync.Mutex
	learned  []Rule
}

// admit returns the rule that allows a server. The transport is for reading sample pages.
func (a *admission) admit(ctx context.Context, server hosts.Host, transport http.RoundTripper) (Rule, bool) {
	if rule, ok := a.find(a.Rules, server); ok {
		return rule, true
	}
	if a.isQuiet(server) || server.IsLocal() {
		return Rule{}, false
	}

	a.learning.Lock()
	defer a.learning.Unlock()
	if a.More != nil {
		a.learned = a.More(ctx)
		a.More = nil
	}
	if rule, ok := a.find(a.learned, server); ok {
		return rule, true
	}
	for page, unread := range a.toSample.Range {
		if unread == false {
			continue
		}
		a.toSample.Store(page, false)
		if downloads, ok := downloadHost(ctx, transport, page.(string)); ok {
			a.learned = append(a.learned, Rule{Host: downloads})
		}
	}
	return a.find(a.learned, server)
}

// find returns a rule that covers the server, a configured one if there is any, and notes the samples of all that do.
func (a *admission) find(rules []Rule, server hosts.Host) (found Rule, ok bool) {
	for _, rule := range rules {
		if !rule.Covers(server) {
			continue
		}
		if rule.Sample != "" {
			a.toSample.LoadOrStore(rule.Sample, true)
		}
		if !ok || rule.Configured {
			found = rule
			ok = true
		}
	}
	return found, ok
}

// downloadHost returns the host to which a registry's page redirects, or else that of the first download that it lists.
func downloadHost(ctx context.Context, transport http.RoundTripper, page string) (hosts.Host, bool) {
	ctx, cancel := context.WithTimeout(ctx, samplePatience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, page, nil)
	if err != nil {
		return hosts.Host{}, false
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return hosts.Host{}, false
	}
	defer response.Body.Close()
	if location := response.Header.Get("Location"); location != "" {
		return hosts.OfURL(location)
	}
	// The start of a page that breaks off is as good.
	start, _ := io.ReadAll(io.LimitReader(response.Body, sampleSize))
	link := regexp.MustCompile(`(?:<a [^>]*?href=|"dl":\s*)"(https?://[^"/]+)`).FindSubmatch(start)
	if link == nil || response.StatusCode != http.StatusOK {
		return hosts.Host{}, false
	}
	return hosts.OfURL(string(link[1]))
}
