package sandbox

import (
	"context"
	"sync"

	"github.com/locum/locum/internal/sandbox/keeper"
	"github.com/locum/locum/internal/sandbox/seatbelt"
	"github.com/locum/locum/internal/sandbox/view"
)

var (
	enforcers = []Enforcer{Seatbelt}
	probes    = map[Enforcer]func() error{Seatbelt: sync.OnceValue(func() error { return seatbelt.Probe(seatbelt.Wrapper) })}
)

// userFolders are those that the system keeps for the user's temporary files.
var userFolders = sync.OnceValue(seatbelt.UserFolders)

// systemRules leave the socket through which the C library looks names up.
func systemRules() []view.Rule {
	return []view.Rule{{Path: seatbelt.Resolver, Access: view.Connect}}
}

// prepare does the supervisor's part of confining job.
func prepare(job *keeper.Job, _ *keeper.Options) {
	if Enforcer(job.Enforcer) == Seatbelt {
		job.Wrapper = seatbelt.Wrapper(&job.View)
	}
}

// enter has nothing to do, since the wrapper confines itself.
func enter(*keeper.Job) error { return nil }

// linkNetwork notes the ports to keep a process from. There is nothing to join, since it shares the host's loopback.
func (b *Box) linkNetwork(ctx context.Context, job *keeper.Job, _ *keeper.Options, _ []int) (started func(), err error) {
	if b.private() {
		job.View.BusyPorts, err = seatbelt.BusyPorts(ctx)
	}
	return func() {}, err
}
