// Package seatbelt confines with macOS's sandbox-exec. It only writes a command line, so it builds everywhere.
package seatbelt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/sandbox/view"
)

// levels give the rule that grants or takes each level of access, for a verdict and a path.
// Metadata stays readable, or no path through a hidden folder would resolve.
var levels = []struct {
	access view.Access
	format string
}{
	{view.Read, "(%s file-read-data file-read-xattr (subpath %s))\n"},
	{view.Connect, "(%s network-outbound (remote unix-socket (subpath %s)))\n"},
	{view.Write, "(%s file-write* (subpath %s))\n"},
}

// profile is a profile that is being written. Paths travel as parameters, so no name can change it.
type profile struct {
	strings.Builder
	// flags define the parameters, and names holds the name of each, by path.
	flags []string
	names map[string]string
}

// param returns the expression that stands for a path.
func (p *profile) param(path string) string {
	if p.names[path] == "" {
		p.names[path] = fmt.Sprintf("P%d", len(p.names))
		p.flags = append(p.flags, "-D", p.names[path]+"="+path)
	}
	return fmt.Sprintf("(param %q)", p.names[path])
}

// Wrapper returns the command line that starts a program confined to v.
func Wrapper(v *view.View) []string {
	p := &profile{names: map[string]string{}}
	p.WriteString(systemRules())
	p.addAccess(v)
	// Programs made with Bun list every parent of their working directory, and stop if they cannot.
	for _, dir := range v.Passages() {
		fmt.Fprintf(p, "(allow file-read-data (literal %s))\n", p.param(dir))
	}
	p.pinFolders(v)
	p.addNetwork(v)

	argv := append([]string{"/usr/bin/sandbox-exec"}, p.flags...)
	return append(argv, "-p", p.String(), "--")
}

// addAccess says where each rule differs from the one around it. The rules come parents first, so the deepest wins.
// It says no more than that, since every path adds to the time that a profile takes to compile.
func (p *profile) addAccess(v *view.View) {
	for _, r := range v.Rules {
		if r.Link != "" {
			continue
		}
		if r.StandIn != "" {
			fmt.Fprintf(p, "(deny file-read-metadata (literal %s))\n", p.param(r.Path))
		}
		outer := v.Around(r.Path)
		for _, level := range levels {
			has, had := r.Access >= level.access, outer.Access >= level.access
			if has && !had {
				fmt.Fprintf(p, level.format, "allow", p.param(r.Path))
			} else if had && !has {
				fmt.Fprintf(p, level.format, "deny", p.param(r.Path))
			}
		}
	}
}

// pinFolders keeps the folders that rules name, or pass through, where they are. Seatbelt knows only paths, so renaming a
// parent would uncover what is hidden in it, and a link in place of a writable folder would mislead the next profile.
func (p *profile) pinFolders(v *view.View) {
	pinned := v.Pinned()
	for _, r := range v.Rules {
		if r.Access == view.Write && v.Around(r.Path).Access != view.Write {
			pinned = append(pinned, r.Path)
		}
	}
	slices.Sort(pinned)
	for _, dir := range slices.Compact(pinned) {
		fmt.Fprintf(p, "(deny file-write-unlink (require-all (vnode-type DIRECTORY) (literal %s)))\n", p.param(dir))
	}
}
