// Package check finds a project's checks, runs them and notices a patch that weakens them.
package check

import (
	"context"
	"errors"
	"time"

	"github.com/locum/locum/internal/launch"
	"github.com/locum/locum/internal/patch"
	"github.com/locum/locum/internal/record"
)

// Check is a shell line, and why it was chosen.
type Check struct {
	Command string `json:"command"`
	Reason  string `json:"reason"`
	// Dir is where it runs, relative to the project's root.
	Dir string `json:"dir"`
}

// Plan is what will be run on a patch. It is settled from the base, before the delegate starts.
type Plan struct {
	Checks []Check `json:"checks"`
	// Notes say what was found and passed over, such as a justfile without just.
	Notes []string `json:"notes,omitempty"`
}

// Given is what the user or a config file named. It wins over detection.
type Given struct {
	Commands []string
	Reason   string
	Setup    string
}

// Resolve plans the checks for the tree at root, looking from its folder sub upwards. It runs none of the project's code.
func Resolve(root, sub string, g Given) (Plan, error) { return Plan{}, errors.ErrUnsupported }

// Setup returns the commands that install dependencies for p, and the manifests and lockfiles that make them needed.
func (pl Plan) Setup(p *patch.Patch) (commands []Check, manifests []string) { return nil, nil }

// Tampering returns a warning, naming the files, for each way in which p deletes tests or edits the checks themselves.
func (pl Plan) Tampering(p *patch.Patch) []string { return nil }

// Run runs c through l, whose directory is the project's root, and keeps its output, capped, in the file log.
// A command that cannot run, or runs out of time, is a failed check. The error is for ctx and for the log.
func Run(ctx context.Context, l launch.Launcher, c Check, log string, timeout time.Duration) (record.Check, error) {
	return record.Check{}, errors.ErrUnsupported
}
