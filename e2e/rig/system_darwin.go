package rig

import (
	"errors"
	"os/exec"
	"strconv"
	"strings"
)

var enforcers = []string{"seatbelt"}

func runIsolated() (int, bool) { return 0, false }

func finishIsolation() {}

// Isolated reports whether the tests have a network of their own.
func Isolated() bool { return false }

func bind(_, _ string) error { return errors.ErrUnsupported }

// processes returns the arguments and environment of each live process, by id.
func processes() (map[int]string, error) {
	out, err := exec.Command("/bin/ps", "-axwwE", "-o", "pid=,command=").Output()
	found := map[int]string{}
	for line := range strings.Lines(string(out)) {
		id, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if pid, err := strconv.Atoi(id); err == nil {
			found[pid] = rest
		}
	}
	return found, err
}
