// Package acp drives agents that speak the Agent Client Protocol: Gemini CLI, OpenCode, and any that the user names.
package acp

import (
	"context"
	"errors"
	"fmt"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/fault"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/engine/provider"
	"github.com/locum/locum/internal/util/launch"
)

// agent holds what differs between ACP agents.
type agent struct {
	name, program, install string
	failures               fault.Agent
	choices                drive.Choices
	// sameDir is Needs.SameDir.
	sameDir bool
	// modelByFlag is true when start passes the model, so that it is not chosen over the protocol.
	modelByFlag bool
	// canSignIn is nil for an agent that may work without an account.
	canSignIn func() bool
	// seed fills the private folder, and lends the user's login. program is the agent's executable.
	seed func(h *home.Home, o engine.Options, program string)
	// start returns the arguments and environment for a turn, and a meter if the agent needs one.
	start func(*drive.Turn) (launch.Command, meter, error)
	// before, if set, runs ahead of the turn's command, which it is given.
	before func(context.Context, *drive.Turn, launch.Command) error
	// erase, if set, takes credentials out of files that the agent keeps in its private folder.
	erase func(state string) error
}

// Custom returns an engine for any ACP command. The caller adds the variables and paths that it needs.
func Custom(name string, argv []string) engine.Engine {
	if len(argv) == 0 {
		argv = []string{name}
	}
	return &agent{
		name:     name,
		program:  argv[0],
		install:  fmt.Sprintf("check the command of the engine %q in your locum config", name),
		failures: fault.Agent{Name: name, SignIn: "sign in with its own program, and allow its variables and folders in your locum config"},
		choices:  drive.Choices{AnyEffort: true, Agents: true},
		sameDir:  true, // The protocol lets an agent tie a session to its directory.
		seed:     func(h *home.Home, _ engine.Options, _ string) { h.Reach(provider.WellKnownHosts()...) },
		start:    func(*drive.Turn) (launch.Command, meter, error) { return launch.Command{Args: argv[1:]}, nil, nil },
	}
}

func (a *agent) Name() string { return a.name }

func (a *agent) Locate(o engine.Options) (string, error) {
	return drive.Locate(o, a.program, a.install)
}

func (a *agent) CheckOptions(o engine.Options) error { return a.choices.Check(a.name, o) }

func (a *agent) Prepare(o engine.Options) (engine.Needs, error) {
	if err := a.CheckOptions(o); err != nil {
		return engine.Needs{}, err
	}
	h := home.For(o)
	// An agent that is not installed never gets as far as a refresh.
	program, _ := a.Locate(o)
	a.seed(h, o, program)
	needs, err := h.Needs()
	if err != nil {
		return engine.Needs{}, err
	}
	needs.SameDir = a.sameDir
	if finish := needs.Finish; a.erase != nil {
		needs.Finish = func() error { return errors.Join(finish(), a.erase(o.State)) }
	}
	return needs, nil
}

func (a *agent) Open(ctx context.Context, l launch.Launcher, o engine.Options) (engine.Session, error) {
	return drive.Open(ctx, l, o, func(ctx context.Context, t *drive.Turn) error { return a.play(ctx, t, takeTurn) }), nil
}
