package guard

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox/seccomp"
)

// standInRules hold the calls with which Rust, Node, Python and Bun open a file to read it.
// Those are many, so the rules are only for a view that needs them.
func standInRules() []seccomp.Rule {
	// Bun adds O_LARGEFILE, which has one value on x86 and another on ARM.
	var rules []seccomp.Rule
	for _, largeFile := range []uint32{0, 0x8000, 0x20000} {
		rules = append(rules, seccomp.Rule{Call: unix.SYS_OPENAT, When: when(2, unix.O_RDONLY|unix.O_CLOEXEC|largeFile), Action: seccomp.Ask})
	}
	return rules
}

// openStandIn gives the caller the stand-in of the file that it asks for by an absolute path, if that has one.
// Landlock decides about any other.
func (g *guard) openStandIn(c seccomp.Call) seccomp.Answer {
	path, err := c.ReadPath(c.Args[1])
	if err != nil || !filepath.IsAbs(path) {
		return seccomp.Proceed()
	}
	wanted, err := os.Stat(path)
	if err != nil {
		return seccomp.Proceed()
	}
	for _, rule := range g.standIns {
		if hidden, err := os.Stat(rule.Path); err != nil || !os.SameFile(wanted, hidden) {
			continue
		}
		if file, err := os.Open(rule.StandIn); err == nil {
			return seccomp.Give(file)
		}
	}
	return seccomp.Proceed()
}
