// Package sandbox confines processes by one policy, with the strongest enforcer that works, and ends whole trees of them.
package sandbox

import (
	"errors"
	"os"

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
func Main() { keeper.Main(func(*keeper.Job) error { return nil }) }

// Inside reports whether this process runs under a locum keeper, even if its environment was scrubbed on the way.
func Inside() bool { return os.Getenv(InsideVariable) != "" || keeper.Inside() }

// Pick returns the wanted enforcer if it really works here, or with "" the strongest that does. It never picks Off by itself.
func Pick(want Enforcer) (Enforcer, error) {
	if want == Off {
		return Off, nil
	}
	return "", errors.ErrUnsupported
}

// Relocates reports whether processes see the workspace at its own path, not at the project's.
func (e Enforcer) Relocates() bool { return e != Namespace }
