// Package view describes the file system as a confined process sees it, in terms that every enforcer shares.
package view

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/dirs"
)

// Access is what a process may do beneath a path. Each level includes those before it.
type Access int

// The levels of access.
const (
	Hidden Access = iota
	Read
	// Connect also lets a process talk to a socket.
	Connect
	Write
)

// Rule sets the access to Path and to all beneath it that no deeper rule covers.
type Rule struct {
	Path   string
	Access Access
	// Source, if set, is what appears at Path. Only an enforcer that can mount is given one.
	Source string
	// Link, if set, is the target of the symbolic link at Path, for an enforcer that must make it again.
	Link string
	// StandIn, if set, is a file that opens in place of the hidden one. An enforcer that cannot do so hides that it exists.
	StandIn string
}

// View is a set of rules over a file system that is otherwise read-only.
type View struct {
	// Rules are sorted, so that a folder comes before what it holds.
	Rules []Rule
	// Loopback asks for a private network, in which processes reach only the servers that they start, and HostPorts.
	Loopback bool
	// HostPorts are the TCP ports of the host's loopback that a private network still reaches, under the same numbers.
	HostPorts []int
	// BusyPorts are those that other programs listen on, for an enforcer that can only close ports by number.
	BusyPorts []int
	// Temp, if set, is the folder for the unnamed files that programs ask for in a /tmp that is closed to them.
	Temp string
}

// Set adds r, replacing any rule for the same path.
func (v *View) Set(r Rule) {
	i, found := slices.BinarySearchFunc(v.Rules, r, func(a, b Rule) int { return cmp.Compare(a.Path, b.Path) })
	if found {
		v.Rules[i] = r
		return
	}
	v.Rules = slices.Insert(v.Rules, i, r)
}

// Clone returns a view that can change without changing v.
func (v *View) Clone() *View {
	return &View{Rules: slices.Clone(v.Rules), Loopback: v.Loopback, HostPorts: slices.Clone(v.HostPorts), Temp: v.Temp}
}

// At returns the rule that decides path.
func (v *View) At(path string) Rule {
	for _, r := range slices.Backward(v.Rules) {
		if dirs.Within(r.Path, path) {
			return r
		}
	}
	return Rule{Path: "/", Access: Read}
}

// Around returns the rule that would decide path if it had none of its own.
func (v *View) Around(path string) Rule { return v.At(filepath.Dir(path)) }

// Pinned lists the writable folders that must keep their names, because renaming one would move a narrower rule's path.
func (v *View) Pinned() []string {
	return v.between(func(outer, inner Rule) bool {
		return outer.Access == Write && outer.Source == "" && (inner.Access != Write || inner.Source != "")
	})
}

// Passages lists the hidden folders that lead to something that is not hidden.
func (v *View) Passages() []string {
	var passages []string
	for _, r := range v.Rules {
		if r.Access == Hidden || r.Link != "" {
			continue
		}
		for dir := filepath.Dir(r.Path); dir != "/"; dir = filepath.Dir(dir) {
			if v.At(dir).Access == Hidden {
				passages = append(passages, dir)
			}
		}
	}
	slices.Sort(passages)
	return slices.Compact(passages)
}

// between lists the folders from each chosen rule's parent up to the rule around it.
func (v *View) between(chosen func(outer, inner Rule) bool) []string {
	var dirs []string
	for _, r := range v.Rules {
		if outer := v.Around(r.Path); chosen(outer, r) {
			for dir := r.Path; dir != outer.Path; {
				dir = filepath.Dir(dir)
				dirs = append(dirs, dir)
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// Narrowed names the entries of dir at or beneath which something has less than the given access.
func (v *View) Narrowed(dir string, a Access) []string {
	var names []string
	for _, r := range v.Rules {
		if r.Access < a && r.Path != dir && dirs.Within(dir, r.Path) {
			name, _, _ := strings.Cut(strings.TrimPrefix(r.Path[len(dir):], "/"), "/")
			names = append(names, name)
		}
	}
	return names
}
