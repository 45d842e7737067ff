// Package sandbox confines processes by one policy, with the strongest enforcer that works, and ends whole trees of them.
package sandbox

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/locum/locum/internal/sandbox/keeper"
)

// Enforcer names a way to confine.
type Enforcer string

// The enforcers, strongest first.
const (
	Namespace Enforcer = "namespace"
	Landlock  Enforcer = "landlock"
	Seatbelt  Enforcer = "seatbelt"
	Off       Enforcer = "off"
)

// InsideVariable is set in the environment of every confined process.
const InsideVariable = "LOCUM_INSIDE"

// Main must be called first in main, and in the TestMain of tests that start processes.
// In a process that locum re-executed as a keeper, it does that job and never returns.
func Main() { keeper.Main(enter) }

// Inside reports whether this process runs under a locum keeper, even if its environment was scrubbed on the way.
func Inside() bool { return os.Getenv(InsideVariable) != "" || keeper.Inside() }

// Pick returns the wanted enforcer if it really works here, or with "" the strongest that does. It never picks Off by itself.
func Pick(want Enforcer) (Enforcer, error) {
	switch {
	case want == Off:
		return Off, nil
	case want != "":
		if err := want.exists(); err != nil {
			return "", err
		}
		if err := probes[want](); err != nil {
			return "", fmt.Errorf("the %s enforcer does not work here (%w): unset LOCUM_SANDBOX to use the strongest that does", want, err)
		}
		return want, nil
	}
	var reasons []string
	for _, e := range enforcers {
		err := probes[e]()
		if err == nil {
			return e, nil
		}
		reasons = append(reasons, fmt.Sprintf("%s: %v", e, err))
	}
	return "", fmt.Errorf("nothing can confine a delegate here (%s): set LOCUM_SANDBOX=off to run unconfined", strings.Join(reasons, "; "))
}

// Relocates reports whether processes see the workspace at its own path, not at the project's.
func (e Enforcer) Relocates() bool { return e != Namespace }

func (e Enforcer) exists() error {
	if e != Off && !slices.Contains(enforcers, e) {
		return fmt.Errorf("this system has no enforcer %q: LOCUM_SANDBOX takes one of %v, or off", e, enforcers)
	}
	return nil
}
