package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox/egress"
	"github.com/locum/locum/internal/sandbox/view"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/hosts"
	"github.com/locum/locum/internal/util/lists"
)

// Reaches reports whether processes can connect to a server of the user's. proxied says that its clients can use a proxy.
func (b *Box) Reaches(server hosts.Host, proxied bool) bool {
	if !b.private() {
		return true
	}
	if server.Name == "localhost" {
		return slices.Contains(b.policy.HostPorts, server.Port)
	}
	return proxied && slices.ContainsFunc(b.policy.Hosts.Rules, func(rule egress.Rule) bool { return rule.Covers(server) })
}

// Hides reports whether a path outside the project exists, and processes cannot see it.
func (b *Box) Hides(path string) bool {
	if b.enforcer == Off || !filepath.IsAbs(path) {
		return false
	}
	path = dirs.Real(path)
	if _, err := os.Stat(path); err != nil || dirs.Within(b.root, path) || dirs.Within(b.policy.Project, path) {
		return false
	}
	rule := b.rules.At(path)
	return rule.Access == view.Hidden || (rule.Source != "" && rule.Access == view.Write && rule.Path != path)
}

// NeedsIn returns the servers and the hidden paths that some output complains of.
func (b *Box) NeedsIn(output string) []record.Need {
	var needs []record.Need
	add := func(kind record.ReasonKind, name string) {
		needs = lists.Union(needs, []record.Need{{Kind: kind, Name: name}})
	}
	for line := range strings.Lines(output) {
		line = line[:min(len(line), maxLineLength)]
		if b.private() && shows(line, networkSigns) {
			for _, host := range b.unreachedIn(line) {
				add(record.HostWithheld, host)
			}
		}
		if shows(line, missingSigns) || shows(line, refusedSigns) {
			for _, path := range lists.Filter(pathsIn(line), b.Hides) {
				add(record.PathWithheld, path)
			}
		}
	}
	return needs
}

// unreachedIn returns the host or the port of the loopback that a line about a failed connection names, unless it is allowed.
func (b *Box) unreachedIn(line string) []string {
	if named := b.unlistedIn(line); len(named) > 0 {
		return named
	}
	match := refusedPort().FindStringSubmatch(line)
	if match == nil || match[1] == "53" {
		return nil
	}
	name := "localhost:" + match[1]
	server, err := hosts.Parse(name)
	if err != nil || b.Reaches(server, false) {
		return nil
	}
	return []string{name}
}
