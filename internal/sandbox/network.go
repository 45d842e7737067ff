package sandbox

import (
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/sandbox/egress"
	"github.com/locum/locum/internal/util/hosts"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// maxUnreached bounds the hosts that are taken from one output.
const maxUnreached = 10

// How programs name a host that they could not look up, and a port of the loopback that refused them.
var (
	failedLookup = text.Pattern(`(?i)(?:resolve host(?:name)?:? '?|getaddrinfo (?:ENOTFOUND|EAI_AGAIN) |lookup |failed to resolve '|` +
		`UnknownHostException: |translate host name ")([a-z][\w-]*(?:\.[\w-]+)+)`)
	refusedPort = text.Pattern(`(?:localhost|127\.0\.0\.1|::1)[\]"')]*(?::|/|,? port[ =])(\d{2,5})\b`)
)

// private reports whether processes are kept from the user's network.
func (b *Box) private() bool { return b.policy.Loopback && b.enforcer != Off }

// openNetwork starts the proxy if the policy needs one, and adds the ports through which processes reach what it allows.
func (b *Box) openNetwork() error {
	p := &b.policy
	if !b.private() {
		return nil
	}
	p.HostPorts = lists.Union(p.HostPorts, p.Hosts.LocalPorts())
	if !p.Hosts.HasRemote() {
		return nil
	}
	// Some programs ask the proxy even for the loopback.
	list := p.Hosts
	list.Rules = slices.Clone(list.Rules)
	for _, port := range p.HostPorts {
		list.Rules = append(list.Rules, egress.Rule{Host: hosts.Host{Name: "localhost", Port: port}, Configured: true})
	}
	proxy, err := egress.StartProxy(list)
	if err != nil {
		return fmt.Errorf("start the proxy: %w", err)
	}
	b.proxy = proxy
	p.HostPorts = append(p.HostPorts, proxy.Port())
	return nil
}

// announceNetwork sets the variables that tell programs their way out.
func (b *Box) announceNetwork() {
	if b.private() {
		egress.RemoveProxies(b.env)
	} else if len(b.policy.HostPorts) > 0 {
		egress.SpareLoopback(b.env)
	}
	if b.private() && b.enforcer == Seatbelt {
		// Java spells the loopback as an IPv6 address, which Seatbelt does not take for the loopback.
		b.addJavaOption("-Djava.net.preferIPv4Stack=true")
	}
	if b.proxy != nil {
		b.proxy.Announce(b.env)
	}
}

// DeniedHosts returns the hosts that the proxy has refused, and those that a failure's output says could not be looked up.
func (b *Box) DeniedHosts(failure string) []string {
	if !b.private() {
		return nil
	}
	var denied []string
	if b.proxy != nil {
		denied = b.proxy.Denied()
	}
	for line := range strings.Lines(failure) {
		if len(denied) < maxUnreached && shows(line, networkSigns) {
			denied = lists.Union(denied, b.unlistedIn(line))
		}
	}
	return denied
}

// MalformedRequests counts what the proxy refused for its form.
func (b *Box) MalformedRequests() int {
	if b.proxy == nil {
		return 0
	}
	return b.proxy.Malformed()
}

// unlistedIn returns the host whose lookup a line complains of, unless the policy allows it.
func (b *Box) unlistedIn(line string) []string {
	match := failedLookup().FindStringSubmatch(line)
	if match == nil {
		return nil
	}
	host, err := hosts.Parse(match[1])
	listed := func(rule egress.Rule) bool { return hosts.Host{Name: rule.Name}.Covers(host) }
	if err != nil || slices.ContainsFunc(b.policy.Hosts.Rules, listed) {
		return nil
	}
	return []string{host.Name}
}

// explainNetwork returns the hint for a line that tells of a failed connection.
func (b *Box) explainNetwork(line string) string {
	host := "HOST"
	if named := b.unlistedIn(line); len(named) > 0 {
		host = named[0]
	} else if match := refusedPort().FindStringSubmatch(line); match != nil && match[1] != "53" {
		host = "localhost:" + match[1]
		if service, err := hosts.Parse(host); err != nil || slices.Contains(b.policy.HostPorts, service.Port) {
			return ""
		}
	}
	return "the run has a network of its own: let it reach a server of yours with --allow-host " + host +
		", or set `checks.network: host` to give checks all of your network"
}

// shows reports whether a line, in any letter case, has one of the signs.
func shows(line, signs string) bool {
	lower := strings.ToLower(line)
	for sign := range strings.SplitSeq(signs, "|") {
		if strings.Contains(lower, sign) {
			return true
		}
	}
	return false
}
