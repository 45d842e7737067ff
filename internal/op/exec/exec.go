// Package exec runs one command in the environment that a delegate or a check gets, and throws away what it changes.
package exec

import (
	"context"
	"errors"
	"fmt"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/run/snapshot"
	"github.com/locum/locum/internal/run/wording"
	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/usage"
)

// Request asks for one command.
type Request struct {
	Dir string
	// Patches names the runs whose patches are in place. Their exceptions hold too.
	Patches    []string
	Exceptions record.Exceptions
	ReadOnly   bool
	// AsCheck picks the checks' caches, variables and network.
	AsCheck bool
	Command launch.Command
}

// Run runs the command in a confined copy of the project, and returns its exit code.
func Run(ctx context.Context, core *run.Core, request Request) (int, error) {
	if confine.Inside() {
		return 0, usage.Errorf("this is already a locum workspace: run the command directly")
	}
	asked, err := core.Planner.Resolve(ctx, record.Request{
		Dir: request.Dir, Exceptions: request.Exceptions, Combination: record.Combination{Combine: request.Patches},
	})
	if err != nil {
		return 0, err
	}
	site := asked.Site
	under := lists.Union(asked.Request.On, asked.Request.Combine)
	code := 0
	use := snapshot.Use
	if request.AsCheck {
		use = snapshot.UsePass
	}
	err = use(ctx, core.Ledger, site, under, func(w confine.Workspace) error {
		box, err := site.Open(site.ForCommand(w, request.ReadOnly, request.AsCheck))
		if err != nil {
			return err
		}
		code, err = launch.Run(ctx, box, request.Command)
		if denied := box.DeniedHosts(""); len(denied) > 0 && request.Command.Stderr != nil {
			fmt.Fprintln(request.Command.Stderr, "locum:", wording.DeniedHosts(denied))
		}
		return errors.Join(err, box.Close())
	})
	return code, err
}
