package confine

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/sandbox/egress"
	"github.com/locum/locum/internal/sandbox/egress/registry"
	"github.com/locum/locum/internal/util/hosts"
	"github.com/locum/locum/internal/util/secret"
)

// hostNetwork is the setting's value that gives processes the user's own network.
const hostNetwork = "host"

// Gateway keeps an agent's API keys in the supervisor.
type Gateway = egress.Gateway

// withNetworkExceptions returns the settings with the hosts and the network that a request asks for.
func withNetworkExceptions(s config.Settings, e record.Exceptions) (config.Settings, error) {
	for _, typed := range e.AllowHosts {
		if _, err := hosts.Parse(typed); err != nil {
			return s, fmt.Errorf("--allow-host: %w", err)
		}
	}
	s.AllowHosts = slices.Concat(s.AllowHosts, e.AllowHosts)
	switch e.Network {
	case "":
	case hostNetwork, "private":
		s.Network = e.Network
		s.Checks.Network = e.Network
	default:
		return s, fmt.Errorf("--network cannot be %q: use private or host", e.Network)
	}
	return s, nil
}

// checksHaveHostNetwork reports whether the user has given checks and their set-up the whole network.
func (s Site) checksHaveHostNetwork() bool {
	return s.Settings.Network == hostNetwork || s.Settings.Checks.Network == hostNetwork
}

// ChecksShareNetwork reports whether checks use the host's ports or services, so that two at once can disturb each other.
func (s Site) ChecksShareNetwork() bool {
	return s.Enforcer != sandbox.Namespace || !s.ChecksCanRunAside()
}

// ChecksCanRunAside reports whether a check can be kept from the host's ports and services, and so may run while the delegate works.
func (s Site) ChecksCanRunAside() bool {
	allowed := egress.List{Rules: allowRules(s.Settings.AllowHosts)}
	guardsPorts := s.Enforcer == sandbox.Namespace || s.Enforcer == sandbox.Landlock
	return guardsPorts && !s.checksHaveHostNetwork() && len(allowed.LocalPorts()) == 0
}

// SharesLoopback reports whether the enforcer cannot tell a run's own servers from those that the user starts later.
func (s Site) SharesLoopback() bool { return s.Enforcer == sandbox.Seatbelt }

// ChecksReachServices reports whether checks are let through to servers that they did not start, which can change without a sign.
func (s Site) ChecksReachServices() bool {
	return s.checksHaveHostNetwork() || len(s.Settings.AllowHosts) > 0
}

// allowRules returns the rules for hosts that the user named. Settings and requests were validated when they were read.
func allowRules(names []string) []egress.Rule {
	var rules []egress.Rule
	for _, name := range names {
		if host, err := hosts.Parse(name); err == nil {
			rules = append(rules, egress.Rule{Host: host, Configured: true})
		}
	}
	return rules
}

// withPrivateNetwork gives a policy a network of its own, from which it reaches only the hosts that the user allowed.
func (s Site) withPrivateNetwork(p sandbox.Policy) sandbox.Policy {
	p.Loopback = s.Settings.Network != hostNetwork
	p.Hosts = egress.List{Rules: allowRules(s.Settings.AllowHosts)}
	return p
}

// withRegistries adds the registries that the user's toolchains use.
func (s Site) withRegistries(p sandbox.Policy) sandbox.Policy {
	p.Hosts.Rules = slices.Concat(p.Hosts.Rules, registry.Configured())
	p.Hosts.More = func(ctx context.Context) []egress.Rule {
		return registry.Asked(ctx, filepath.Join(s.Paths.Cache, "registries"))
	}
	return p
}

// withDownloads adds the registries, and the hosts that lockfiles name. Those are read in the live project, out of a patch's reach.
func (s Site) withDownloads(p sandbox.Policy) sandbox.Policy {
	p = s.withRegistries(p)
	asked := p.Hosts.More
	p.Hosts.More = func(ctx context.Context) []egress.Rule {
		return slices.Concat(asked(ctx), s.lockedHosts())
	}
	return p
}

// withAgentNetwork adds the agent's own hosts and its gateway, and the registries, from which some agents fetch their parts.
func (s Site) withAgentNetwork(p sandbox.Policy, a Agent) sandbox.Policy {
	p = s.withRegistries(p)
	p.Hosts.Rules = append(p.Hosts.Rules, allowRules(s.Settings.Engines[a.Engine].AllowHosts)...)
	for _, name := range a.Needs.Hosts {
		p.Hosts.Rules = append(p.Hosts.Rules, egress.Rule{Host: hosts.Host{Name: name, Port: hosts.HTTPS}})
	}
	for _, address := range slices.Concat(a.Needs.Servers, baseURLs(p.Env, a)) {
		if host, ok := hosts.OfURL(address); ok {
			p.Hosts.Rules = append(p.Hosts.Rules, egress.Rule{Host: host, Configured: true})
		}
	}
	for _, name := range a.Needs.QuietHosts {
		p.Hosts.Quiet = append(p.Hosts.Quiet, hosts.Host{Name: name})
	}
	if a.GatewayPort != 0 {
		p.HostPorts = append(p.HostPorts, a.GatewayPort)
	}
	return withAgentVariables(p, a)
}

// withAgentVariables adds the variables that the engine sets, and puts placeholders into all that hold a key, whatever their names.
func withAgentVariables(p sandbox.Policy, a Agent) sandbox.Policy {
	set := map[string]string{}
	maps.Copy(set, p.Set)
	maps.Copy(set, a.Needs.Set)
	p.Set = set
	if a.Needs.Conceal == nil {
		return p
	}
	for name, value := range set {
		set[name] = a.Needs.Conceal(value)
	}
	for _, name := range sandbox.Named(p.Env) {
		value := os.Getenv(name)
		if concealed := a.Needs.Conceal(value); concealed != value && set[name] == "" {
			set[name] = concealed
		}
	}
	return p
}

// baseURLs returns the model servers that the variables which an agent gets unchanged name.
func baseURLs(passed []string, a Agent) []string {
	var addresses []string
	for _, name := range sandbox.Named(passed) {
		_, replaced := a.Needs.Set[name]
		namesServer := strings.HasSuffix(name, "_BASE_URL") || strings.HasSuffix(name, "_ENDPOINT") || strings.HasSuffix(name, "_API_BASE")
		forModel := secret.OpensModel(name) || strings.HasPrefix(name, "GOOGLE_")
		if namesServer && forModel && !replaced {
			addresses = append(addresses, os.Getenv(name))
		}
	}
	return addresses
}
