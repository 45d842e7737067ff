package sandbox

import (
	"context"
	"os"

	"github.com/locum/locum/internal/sandbox/keeper"
	"github.com/locum/locum/internal/util/launch"
)

// Nested is the launch.Launcher of a process that is Inside a box, for the folder that it names.
// It adds no confinement, and still ends whole trees.
type Nested string

// Dir implements launch.Launcher.
func (n Nested) Dir() string { return string(n) }

// Start implements launch.Launcher.
func (n Nested) Start(ctx context.Context, c launch.Command) (launch.Process, error) {
	job := keeper.Job{Argv: append([]string{c.Path}, c.Args...), Env: environ(map[string]string{}, append(os.Environ(), c.Env...)), Dir: n.Dir(), Enforcer: string(Off)}
	return keeper.Start(ctx, job, keeper.Options{Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr})
}
