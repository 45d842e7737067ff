// Package seatbelt confines with macOS's sandbox-exec. It only writes a command line, so it builds everywhere.
package seatbelt

import (
	"fmt"
	"strings"

	"github.com/locum/locum/internal/sandbox/view"
)

// preamble makes everything read-only, and closes the ways to have an unconfined process act for a confined one.
const preamble = `(version 1)
(allow default)
(deny file-write*)
(deny network-outbound (remote unix-socket (subpath "/")))
(deny signal)
(allow signal (target same-sandbox))
(deny appleevent-send lsopen job-creation)
(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|ttys[0-9]+|fd/[0-9]+|dtracehelper)$"))
`

// Wrapper returns the command line that starts a program confined to v.
// Paths travel as parameters, so no name can change the profile.
func Wrapper(v *view.View) []string {
	argv := []string{"/usr/bin/sandbox-exec"}
	param := func(path string) string {
		name := fmt.Sprintf("P%d", len(argv)/2)
		argv = append(argv, "-D", name+"="+path)
		return fmt.Sprintf("(param %q)", name)
	}
	var profile strings.Builder
	profile.WriteString(preamble)
	// The last match wins, and the rules come parents first.
	// Metadata stays readable, or no path through a hidden folder would resolve.
	for _, r := range v.Rules {
		if r.Link != "" {
			continue
		}
		verdict := func(needed view.Access) string {
			if r.Access >= needed {
				return "allow"
			}
			return "deny"
		}
		fmt.Fprintf(&profile, "(%[2]s file-read-data (subpath %[1]s))\n"+
			"(%[3]s network-outbound (remote unix-socket (subpath %[1]s)))\n"+
			"(%[4]s file-write* (subpath %[1]s))\n",
			param(r.Path), verdict(view.Read), verdict(view.Connect), verdict(view.Write))
	}
	// Tools list the parents of their working directory.
	for _, dir := range v.Passages() {
		fmt.Fprintf(&profile, "(allow file-read-data (literal %s))\n", param(dir))
	}
	for _, dir := range v.Pinned() {
		fmt.Fprintf(&profile, "(deny file-write-unlink (literal %s))\n", param(dir))
	}
	profile.WriteString(networkRules(v))
	return append(argv, "-p", profile.String(), "--")
}
