package agents

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/util/launch"
)

// Prepared is an agent whose state folder is ready. Close it when its processes have ended.
type Prepared struct {
	confine.Agent
	// Options are those that it was prepared with, and name its state folder.
	Options engine.Options
	// discard removes a state folder that belongs to no conversation.
	discard func() error
	gateway *confine.Gateway
	engine  engine.Engine
}

// Prepare readies an engine's state, in a folder that is thrown away if o names none.
// An *engine.Failure says that the agent could not work, as for want of a sign-in.
func (r Registry) Prepare(e engine.Engine, o engine.Options) (*Prepared, error) {
	discard := func() error { return nil }
	if o.State == "" {
		var err error
		o.State, discard, err = r.Cache.NewScratch(e.Name())
		if err != nil {
			return nil, fmt.Errorf("make a folder for %s: %w", e.Name(), err)
		}
	}
	gateway := &confine.Gateway{}
	o.Gateway = gateway
	needs, err := prepare(e, o)
	if err != nil {
		gateway.Close()
		// The failure is the news, and gc clears whatever is left.
		_ = discard()
		return nil, err
	}
	agent := confine.Agent{Engine: e.Name(), State: o.State, Needs: needs, GatewayPort: gateway.Port()}
	return &Prepared{Agent: agent, Options: o, discard: discard, gateway: gateway, engine: e}, nil
}

func prepare(e engine.Engine, o engine.Options) (engine.Needs, error) {
	for _, dir := range []string{o.State, o.Cache} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return engine.Needs{}, fmt.Errorf("make a folder for %s: %w", e.Name(), err)
		}
	}
	return e.Prepare(o)
}

// HelperFailure says why a command of the user's left the agent without an API key, if one did.
func (p *Prepared) HelperFailure() error { return p.gateway.HelperFailure() }

// Close ends the gateway, lets the engine finish, and removes a state folder that belongs to no conversation.
func (p *Prepared) Close() error {
	p.gateway.Close()
	if p.Needs.Finish == nil {
		return p.discard()
	}
	return errors.Join(p.Needs.Finish(), p.discard())
}

// Question is put to an agent that l confines, and whose state o names.
type Question func(l launch.Launcher, o engine.Options) error

// Ask lets an engine answer a question about itself, confined in an empty folder.
func (r Registry) Ask(site confine.Site, e engine.Engine, o engine.Options, question Question) error {
	if _, err := e.Locate(o); err != nil {
		return err
	}
	o.AllProviders = true
	agent, err := r.Prepare(e, o)
	if err != nil {
		return err
	}
	box, err := site.Open(site.ForQuestion(agent.Agent))
	if err != nil {
		return errors.Join(err, agent.Close())
	}
	return errors.Join(agent.askSignedIn(site, box, question), box.Close(), agent.Close())
}

// Tidy does what a dead run's turn could not: it removes the copies of the user's files.
func (r Registry) Tidy(ctx context.Context, dead record.Result) error {
	runs := r.Cache.Store
	state := runs.State(dead.Thread, dead.Engine)
	if entries, _ := os.ReadDir(state); len(entries) == 0 {
		return nil
	}
	// Another turn that holds the conversation does the same when it ends.
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	turn, err := runs.LockThread(ctx, dead.Thread, giveUp)
	if errors.Is(err, context.Canceled) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("lock the conversation: %w", err)
	}
	defer turn.Close()

	settings, err := config.Load(r.Paths, "")
	if err != nil {
		return err
	}
	settings.Engine = dead.Engine
	e, err := r.Choose(settings)
	if err != nil {
		return err
	}
	usual := r.Options(settings, e)
	agent, err := r.Prepare(e, engine.Options{State: state, Cache: usual.Cache, Program: usual.Program})
	if err != nil {
		return err
	}
	return agent.Close()
}
