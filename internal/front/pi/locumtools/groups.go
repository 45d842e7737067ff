package locumtools

import (
	"context"

	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/front/tools"
	"github.com/locum/locum/internal/op/race"
	"github.com/locum/locum/internal/op/team"
	"github.com/locum/locum/internal/record"
)

// untrustedTeam is untrusted for the roles that a team's runs have.
func (s set) untrustedTeam(dir string) error {
	for _, name := range team.Roles() {
		if err := s.untrusted(record.Request{Dir: dir, Delegate: record.Delegate{Role: name}}); err != nil {
			return err
		}
	}
	return nil
}

// chooseLikePi gives the session's model to the delegate, or in a race to each candidate, that is a Pi without one.
func (s set) chooseLikePi(ctx context.Context, pi wire.Pi, args *tools.DelegateArgs, req *record.Request) {
	if len(args.Race) == 0 {
		s.likePi(ctx, pi, req)
		return
	}
	var specs []string
	for _, spec := range args.Race {
		candidate := *req
		candidate.Engine, candidate.Model = record.SplitEngine(spec)
		s.likePi(ctx, pi, &candidate)
		specs = append(specs, race.Entrant{Engine: candidate.Engine, Model: candidate.Model}.String())
	}
	args.Race = specs
}
