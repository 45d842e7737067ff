package turn

import (
	"errors"
	"slices"

	"github.com/locum/locum/internal/util/lists"
)

// ErrSteered is the cause with which a turn is stopped, so that the next one can give the agent a new direction.
var ErrSteered = errors.New("the turn was stopped for a new direction")

// After returns r with all that the turn before it spent and tried, so that the two count as one.
func (r Result) After(stopped Result) Result {
	r.Usage = r.Usage.Plus(stopped.Usage)
	r.Warnings = slices.Concat(stopped.Warnings, r.Warnings)
	r.Subagents = lists.Union(stopped.Subagents, r.Subagents)
	r.DeniedActions = lists.Union(stopped.DeniedActions, r.DeniedActions)
	r.DeniedHosts = lists.Union(stopped.DeniedHosts, r.DeniedHosts)
	r.Writes = lists.Union(stopped.Writes, r.Writes)
	return r
}
